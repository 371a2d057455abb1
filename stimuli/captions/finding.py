"""Chooses the captions for a set of pictures: the ones named, or the ones lying among them."""

from collections.abc import Collection, Iterator
from pathlib import Path

from stimuli.captions.index import CaptionIndex
from stimuli.captions.layouts import read_captions, read_sentences
from stimuli.report import InputError, Problem
from stimuli.sources import SourceFile, open_source

SUFFIXES = (".csv", ".tsv", ".xlsx", ".token", ".json", ".txt")
MAX_CANDIDATES = 20
MAX_MISSING_LISTED = 20


def captions_for(
    pictures: Collection[str], files: list[SourceFile], named: Path | None, problems: list[Problem]
) -> CaptionIndex:
    if named is None:
        index = _found_among(pictures, files, problems)
    else:
        index = _named(named, files, problems)
        if not any(map(index.key_of, pictures)):
            first = next(iter(index.written), None)
            hint = f"It names {first}, for example" if first else next(iter(index.problems), "")
            raise InputError(
                f"{index.origin} has no caption for any of these pictures, such as "
                f"{next(iter(pictures))}. {hint}".strip()
            )
    problems += index.problems
    problems += _missing_pictures(index, pictures)
    return index


def _named(path: Path, files: list[SourceFile], problems: list[Problem]) -> CaptionIndex:
    if path.is_dir():
        with open_source(path, problems) as inside:
            return read_sentences(path.name, (file for file in inside if file.suffix == ".txt"))
    if path.is_file():
        return read_captions(SourceFile.at(path))
    within = path.as_posix()
    if exact := [file for file in files if file.path == within]:
        return read_captions(exact[0])
    if below := [it for it in files if it.path.startswith(f"{within}/") and it.suffix == ".txt"]:
        return read_sentences(within, below)
    raise InputError(f"There is no captions file at {path}.")


def _found_among(
    pictures: Collection[str], files: list[SourceFile], problems: list[Problem]
) -> CaptionIndex:
    fitting = list(_candidates(pictures, files, problems))
    if not fitting:
        return CaptionIndex()
    first, *others = fitting
    for other in others:
        if other.written != first.written and any(
            other.captions(name) != first.captions(name) for name in pictures
        ):
            origins = ", ".join(str(index.origin) for index in fitting)
            raise InputError(f"The captions in {origins} differ. Choose one with --captions.")
    return first


def _candidates(
    pictures: Collection[str], files: list[SourceFile], problems: list[Problem]
) -> Iterator[CaptionIndex]:
    stems = {name.rpartition(".")[0].casefold() for name in pictures}
    sentences, sheets = [], []
    for file in files:
        if (suffix := file.suffix) == ".txt" and file.name[:-4].casefold() in stems:
            sentences.append(file)
        elif suffix in SUFFIXES and "/sentences/" not in f"/{file.path.lower()}":
            sheets.append(file)
    if len(sheets) > MAX_CANDIDATES:
        raise InputError(f"{len(sheets):,} files could hold captions. Choose one with --captions.")
    for file in sheets:
        try:
            index = read_captions(file)
        except InputError as error:
            # A readme is no mistake, but captions that were meant and not read are one.
            if file.suffix != ".txt" or "caption" in file.name.lower():
                problems.append(Problem(file.path, f"not used for captions. {error}"))
            continue
        if any(map(index.key_of, pictures)):
            yield index
        else:
            problems.append(Problem(file.path, "it has no caption for any of these pictures"))
    if sentences:
        yield read_sentences(sentences[0].path.rpartition("/")[0] or "the .txt files", sentences)


def _missing_pictures(index: CaptionIndex, pictures: Collection[str]) -> list[Problem]:
    missing = sorted(index.written.keys() - set(map(index.key_of, pictures)))
    if len(missing) <= MAX_MISSING_LISTED:
        return [Problem(name, f"{index.origin} names it, but it is not here") for name in missing]
    reason = f"{len(missing):,} pictures that it names are not here, such as {missing[0]}"
    return [Problem(str(index.origin), reason)]
