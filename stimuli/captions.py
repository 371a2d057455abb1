"""Finds and reads the captions of a set of pictures, in each layout in which they circulate.

Captions say what a picture shows. Checks and releases use them; speakers never see them. They come
from a file that the user names, or from one among the pictures. The tokenising in some copies of
Flickr30k is undone, so that every layout reads the same.
"""

import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from qc.files import InputError
from qc.files.sheets import Column, Row, read_sheet
from qc.files.text import category_name, decode, lines_of, one_line
from stimuli.report import Problem
from stimuli.sources import SourceFile, open_source

MAX_LENGTH = 2_000
_ENTITY = re.compile(r"\[/EN#\d+\S* ([^\[\]]*)\]")
_SPACE_BEFORE = re.compile(r" (?=[.,;:!?%)](?!\w)|(?:n't|'(?:s|re|ve|ll|d|m))\b)", re.IGNORECASE)
_SPACE_AFTER = re.compile(r"(?<=[($#]) ")
_PLURAL_OWNER = re.compile(r"(?<=s) '(?= )")
_SPACED_QUOTES = re.compile(r'(?<!\S)" ([^"]*?) "(?!\w)')

_PICTURE = ("image name", "file name", "image file", "file", "picture", "picture name", "photo")
_CAPTION = ("captions", "comment", "raw", "description", "sentence", "text")
COLUMNS = (
    Column("image", (*_PICTURE, "image path", "image id", "name")),
    Column("caption", _CAPTION, repeats=True, prose=True),
    Column("category", required=False),
)
_TOKEN_FILE = re.compile(rb"^[^\s#]+#\d+[\t ]", re.MULTILINE)
_TOKEN_LINE = re.compile(r"\s*([^\t#]+)#\d+(?:\s+(.*))?", re.DOTALL)
_NUMBER_THEN_CAPTION = re.compile(r"\s*\d+\s{2,}(\S.*)")
_SWALLOWED_ROW = re.compile(r"[\r\n][^\r\n]*\.(?:jpe?g|png|webp) ?[,;|\t]", re.IGNORECASE)

SUFFIXES = (".csv", ".tsv", ".xlsx", ".token", ".json", ".txt")
MAX_CANDIDATES = 20
MAX_MISSING_LISTED = 20


@dataclass
class CaptionIndex:
    """Captions and categories, looked up by a picture's file name."""

    origin: str | None = None
    written: dict[str, list[str]] = field(default_factory=dict)
    categories: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def add(self, place: int | str, picture: str, captions: list[str], category: str = "") -> None:
        """Add a picture's captions, or record why the entry at `place` cannot be used."""
        if not picture:
            self.reject(place, "it names no picture")
        elif not captions and not category:
            self.reject(place, f"it has no caption for {picture}")
        elif captions and max(map(len, captions)) > MAX_LENGTH:
            self.reject(place, f"a caption of {picture} is over {MAX_LENGTH:,} characters long")
        else:
            key = _key(picture)
            self.written.setdefault(key, []).extend(captions)
            if category:
                self.categories.setdefault(key, category_name(category))

    def reject(self, place: int | str, reason: str) -> None:
        """Record a problem at a line number or a named place."""
        where = f"{self.origin} line {place}" if isinstance(place, int) else place
        self.problems.append(Problem(where, reason))

    def key_of(self, name: str) -> str | None:
        """Return the key of a picture's entry, or None if it has none.

        Captions name a picture with its extension or without, in any letter case.
        """
        key = _key(name)
        if key in self.written:
            return key
        stem = key.rpartition(".")[0]
        return stem if stem in self.written else None

    def as_written(self, name: str) -> list[str]:
        return self.written.get(self.key_of(name) or "", [])

    def captions(self, name: str) -> list[str]:
        """Return a picture's distinct captions, tidied only now since a sample needs few."""
        return list(dict.fromkeys(filter(None, map(_detokenise, self.as_written(name)))))

    def category(self, name: str) -> str:
        return self.categories.get(self.key_of(name) or "", "")


def captions_for(
    pictures: Collection[str], files: list[SourceFile], named: Path | None, problems: list[Problem]
) -> CaptionIndex:
    """Return the captions at `named`, or else those found among `files`. Add to `problems`."""
    if named is None:
        index = _find_among_files(pictures, files, problems)
    else:
        index = _read_named(named, files, problems)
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


def read_captions(file: SourceFile) -> CaptionIndex:
    """Read one file of captions: JSON, a token file or a sheet."""
    index, data = CaptionIndex(file.path), file.read()
    if file.suffix == ".json":
        _read_json(index, file.path, decode(file.path, data))
    elif file.suffix == ".token" or (file.suffix != ".xlsx" and _TOKEN_FILE.search(data[:500])):
        _read_tokens(index, decode(file.path, data))
    else:
        for row in read_sheet(file.path, data, COLUMNS):
            _read_row(index, row)
    return index


def _read_named(path: Path, files: list[SourceFile], problems: list[Problem]) -> CaptionIndex:
    """Read the captions at a path on disk or, failing that, within the pictures' folder or zip."""
    if path.is_dir():
        with open_source(path, problems) as inside:
            return _read_text_files(path.name, (file for file in inside if file.suffix == ".txt"))
    if path.is_file():
        return read_captions(SourceFile.at(path))
    within = path.as_posix()
    if exact := [file for file in files if file.path == within]:
        return read_captions(exact[0])
    if below := [it for it in files if it.path.startswith(f"{within}/") and it.suffix == ".txt"]:
        return _read_text_files(within, below)
    raise InputError(f"There is no captions file at {path}.")


def _find_among_files(
    pictures: Collection[str], files: list[SourceFile], problems: list[Problem]
) -> CaptionIndex:
    """Return the captions that lie among the pictures. Raise InputError if two sets differ."""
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
    """Yield each set of captions in `files` that names any of the pictures."""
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
        yield _read_text_files(sentences[0].path.rpartition("/")[0] or "the .txt files", sentences)


def _missing_pictures(index: CaptionIndex, pictures: Collection[str]) -> list[Problem]:
    """Report the pictures that the captions name but the source lacks."""
    missing = sorted(index.written.keys() - set(map(index.key_of, pictures)))
    if len(missing) <= MAX_MISSING_LISTED:
        return [Problem(name, f"{index.origin} names it, but it is not here") for name in missing]
    reason = f"{len(missing):,} pictures that it names are not here, such as {missing[0]}"
    return [Problem(str(index.origin), reason)]


def _read_text_files(origin: str, files: Iterable[SourceFile]) -> CaptionIndex:
    """Read a text file for each picture, named after it, with a caption on each line."""
    index = CaptionIndex(origin)
    for file in files:
        try:
            lines = lines_of(decode(file.path, file.read()))
        except InputError as error:
            index.reject(file.path, str(error))
        else:
            captions = [_strip_entity_marks(line) for line in lines if line.strip()]
            index.add(file.path, file.name.rpartition(".")[0], captions)
    return index


def _read_tokens(index: CaptionIndex, text: str) -> None:
    for number, line in enumerate(lines_of(text), 1):
        if match := _TOKEN_LINE.fullmatch(line):
            index.add(number, match[1], [match[2]] if match[2] else [])
        elif line.strip():
            index.reject(number, "it is not a file name, # and a number, a tab and a caption")


def _read_json(index: CaptionIndex, name: str, text: str) -> None:
    try:
        entries = json.loads(text)["images"]
        numbered = list(enumerate(entries, 1))
    except json.JSONDecodeError as error:
        raise InputError(f"{name} line {error.lineno} is not valid JSON: {error.msg}.") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise InputError(f'{name} needs an "images" list, as in dataset_flickr30k.json.') from None
    for number, entry in numbered:
        place = f"{name} entry {number}"
        try:
            captions = [sentence["raw"].strip() for sentence in entry["sentences"]]
            index.add(place, entry["filename"].strip(), captions)
        except (KeyError, TypeError, AttributeError):
            index.reject(place, 'it needs a "filename", and "sentences" with "raw" text')


def _read_row(index: CaptionIndex, row: Row) -> None:
    captions = row.every("caption")
    if row.problem:
        return index.reject(row.line, row.problem)
    if not captions:
        # One row of Flickr30k's results.csv lacks the bar between its number and its caption.
        captions = [match[1] for cell in row.cells if (match := _NUMBER_THEN_CAPTION.match(cell))]
    elif captions[0].startswith(('["', "[]", "['")):
        try:
            captions = [caption.strip() for caption in json.loads(one_line(captions[0]))]
        except (ValueError, AttributeError, RecursionError):
            return index.reject(row.line, "its list of captions is not a JSON list of text")
    elif "\n" in captions[0] and _SWALLOWED_ROW.search(captions[0]):
        return index.reject(row.line, "its opening quotation mark takes in the rows below it")
    return index.add(row.line, row["image"], captions, row["category"])


def _strip_entity_marks(sentence: str) -> str:
    """Remove the marks of Flickr30k Entities, as in "[/EN#1/people Two men] talk"."""
    return _ENTITY.sub(r"\1", sentence)


def _detokenise(caption: str) -> str:
    """Close the spaces that a tokeniser left around punctuation, and start with a capital."""
    caption = _SPACED_QUOTES.sub(r'"\1"', one_line(caption).replace("&amp;", "&"))
    caption = _PLURAL_OWNER.sub("'", _SPACE_AFTER.sub("", _SPACE_BEFORE.sub("", caption)))
    return caption[:1].upper() + caption[1:]


def _key(picture: str) -> str:
    name = picture.replace("\\", "/").rpartition("/")[2]
    return unicodedata.normalize("NFC", name).casefold()
