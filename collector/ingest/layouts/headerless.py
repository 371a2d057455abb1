"""Reads tables with no header, as OpenSLR, FLEURS, MLS, LibriSpeech and LJSpeech ship them.

The columns are told from the file's name and its first lines. Where those leave a doubt, the
table is refused.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from statistics import mode

from collector.ingest.items import NotRead, Problem
from collector.ingest.layouts.folder import Folder, is_audio
from collector.ingest.layouts.rows import COLUMNS, Row, language_in
from qc.files import InputError, delimited
from qc.files.delimited import MAX_RECORD_LINES, Record
from qc.files.sheets import HEADER_WITHIN, locate_columns

SPACE = " "
SEPARATORS = ("\t", "|", ",", ";", SPACE)
ONE_TEXT, TWO_TEXTS = ("file", "transcript"), ("file", "transcript", "standard_text")
FLEURS = ("", "file", "transcript", "standard_text", "", "", "gender")
_FLEURS_GENDERS = ("male", "female", "other")
# These corpora begin an utterance's id with its speaker's.
_READER = re.compile(r"(\d+)[-_](\d+)[-_]\d+(_\d+)?")  # Then the chapter or the book.
_VOLUNTEER = re.compile(r"([a-z]+_\d+)_\d+", re.IGNORECASE)
_GENDER = re.compile(r"(?<![a-z])(fe)?male(?![a-z])")
_OPEN_QUOTE = re.compile(r'"(?:[^"]|"")*')
_WORD = re.compile(r"[^\s\d.,;:!?\"'()।-]+")


class Ambiguous(InputError):
    """A table lists audio, but nothing says what its other columns are."""


@dataclass(frozen=True)
class Form:
    """How to read one table."""

    separator: str
    keys: tuple[str, ...]  # Of COLUMNS, or "" for a column that is not read.
    speaker: re.Pattern[str] | None = None  # Finds the speaker in an utterance's id.
    is_known: bool = True  # False if it is no corpus's own, and was told from its lines alone.


def form_of(folder: Folder, name: str) -> Form | None:
    """Return how to read a table, or None if it has a header or lists no audio.

    Raises Ambiguous, or another InputError.
    """
    lines, base = folder.first_lines(name, HEADER_WITHIN), posixpath.dirname(name)
    for separator in SEPARATORS:
        sample = _sample(lines, separator)
        for place, cells in enumerate(sample):
            named = cells[: 1 if separator == SPACE else 2]
            if any(audio := [folder.finds(it, base) for it in named]):
                sample = sample[place:]
                return _known(name, separator, sample, audio) or _guessed(
                    folder, name, separator, sample
                )
            if separator != SPACE and _is_header(cells):
                return None
    # OpenSLR ships its audio in parts, each with the table of all of them.
    sample = _sample(lines, "\t")
    return _known(name, "\t", sample, ["", ""]) if sample else None


def rows(folder: Folder, name: str, form: Form) -> Iterator[Row | Problem]:
    base, width, about = posixpath.dirname(name), len(form.keys), {}
    if form.keys == FLEURS:
        about["language"] = language_in(f"{folder.root.name}/{name}")
    elif form.speaker is _VOLUNTEER and (gender := _GENDER.search(f"{folder.root.name}/{name}")):
        about["gender"] = gender[0]
    if form.keys == ONE_TEXT and not form.is_known:  # Names and remarks look like sentences.
        advice = "If it is something else, add a first line that names the columns"
        yield Problem(name, f"it has no header, so its second column is the transcript. {advice}")
    if unread := [str(place) for place, key in enumerate(form.keys, 1) if not key]:
        yield NotRead(name, f"the column(s) {', '.join(unread)}")
    for line, written, problem in _records(folder.raw_lines(name), form.separator):
        where, cells = f"{name}, line {line}", _trimmed(written)
        if form.separator in ",;" and form.keys[-1] == "transcript" and len(cells) > width:
            cells[width - 1 :] = [
                delimited.rejoined(written[width - 1 : len(cells)], form.separator)
            ]
        if problem or len(cells) > width:
            yield Problem(where, problem or f"it has {len(cells)} cells, but others have {width}")
        elif cells:
            row = Row(where, base, {k: it for k, it in zip(form.keys, cells, strict=False) if k})
            if form.speaker and (found := form.speaker.fullmatch(_stem(row["file"]))):
                row.cells["speaker_id"] = found[1]
            row.cells |= about
            yield row


def _records(lines: Iterable[str], separator: str) -> Iterator[Record]:
    if separator in ",;":
        return delimited.records(lines, separator)
    # These corpora leave quotes as they were printed.
    found = enumerate(lines, 1) if separator == SPACE else _whole_rows(lines, separator)
    return ((number, _split(row, separator), None) for number, row in found)


def _whole_rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, str]]:
    """Yield each row with its first line's number. An open quote runs on, but not over an id."""
    first, row = 1, ""
    for number, line in enumerate((it.rstrip("\r\n") for it in lines), 1):
        start, is_cut, _rest = line.partition(separator)
        is_open = _OPEN_QUOTE.fullmatch(row.rpartition(separator)[2])
        if is_open and (not is_cut or start.endswith('"')) and number - first < MAX_RECORD_LINES:
            row += f"\n{line}"
        else:
            yield first, row
            first, row = number, line
    yield first, row


def _trimmed(written: list[str]) -> list[str]:
    """Return cells without the spaces around them, and without the empty ones at the end."""
    cells = [cell.strip() for cell in written]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _split(line: str, separator: str) -> list[str]:
    if separator == SPACE:
        return line.split(None, 1)
    cells = [
        delimited.unquoted(cell, line.startswith('"') or "\n" in cell)
        for cell in map(str.strip, line.split(separator))
    ]
    # Some of OpenSLR's tables have two tabs after the id.
    return cells[::2] if separator == "\t" and cells[1:2] == [""] and len(cells) == 3 else cells


def _is_header(cells: list[str]) -> bool:
    """Return whether cells name columns. After an id, a word such as "file" is only text."""
    found = locate_columns(cells, COLUMNS) or {}
    return (
        len(found) > 1 or found.get("file") == [0] or bool(found and not re.search(r"\d", cells[0]))
    )


def _sample(lines: list[str], separator: str) -> list[list[str]]:
    found = (_trimmed(cells) for _line, cells, _problem in _records(lines, separator))
    return [cells for cells in found if cells[1:]]


def _width(sample: list[list[str]], separator: str) -> int:
    widths = [len(cells) for cells in sample]
    return min(widths) if separator in ",;" else mode(widths)  # Text can hold those two.


def _known(name: str, separator: str, sample: list[list[str]], audio: list[str]) -> Form | None:
    """Return the form of a corpus's own table. `audio` has the files that its first cells name."""
    own, first, width = posixpath.basename(name).lower(), sample[0], _width(sample, separator)
    if width == len(FLEURS) and is_audio(first[1]) and first[-1].lower() in _FLEURS_GENDERS:
        return Form(separator, FLEURS)
    if fnmatch(own, "line_index*") and width > 2 and audio[-1]:  # First, the sentence's id.
        return Form(separator, ("", *ONE_TEXT), _VOLUNTEER)
    if fnmatch(own, "line_index*") and width == 2:
        return Form(separator, ONE_TEXT, _VOLUNTEER)
    if fnmatch(own, "utt_spk_text*") and width == 3:
        return Form(separator, ("file", "speaker_id", "transcript"))
    reader = _READER.fullmatch(_stem(first[0]))
    is_in_tree = reader and f"/{reader[1]}/{reader[2]}/" in f"/{audio[0]}"
    if fnmatch(own, "*.trans.t??") or (own == "transcripts.txt" and is_in_tree):
        return Form(separator, TWO_TEXTS[:width], _READER)
    return None


def _guessed(folder: Folder, name: str, separator: str, sample: list[list[str]]) -> Form | None:
    """Return the form of a table of audio with one or two texts."""
    width, base = _width(sample, separator), posixpath.dirname(name)
    found = sum(bool(folder.finds(cells[0], base)) for cells in sample)
    has_sentences = found and any(_is_sentence(cells[1]) for cells in sample)
    if separator == SPACE:  # Any note has lines of several words.
        is_table = has_sentences and found * 2 > len(sample)
        return Form(separator, ONE_TEXT, is_known=False) if is_table else None
    if width == 2 and has_sentences:
        return Form(separator, ONE_TEXT, is_known=False)
    if width == 3 and found and _are_two_texts(sample):
        return Form(separator, TWO_TEXTS, is_known=False)
    raise Ambiguous(
        f"{name} has no header, and its {width} columns could be text, speakers or more "
        f"({separator.join(sample[0])[:80]}). Add a first line that names them, "
        'such as "file", "speaker" and "text".'
    )


def _is_sentence(text: str) -> bool:
    return sum(not re.search(r"[\d/]", word) for word in text.split()) > 1


def _are_two_texts(sample: list[list[str]]) -> bool:
    """Return whether the second and third cells mostly hold the same words."""
    pairs = [
        [set(_WORD.findall(it.casefold())) for it in cells[1:3]] for cells in sample if cells[2:]
    ]
    return sum(len(one & other) * 4 > len(one | other) for one, other in pairs) * 2 > len(pairs)


def _stem(written: str) -> str:
    return posixpath.splitext(posixpath.basename(written))[0]
