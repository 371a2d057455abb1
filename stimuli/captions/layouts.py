"""Reads each layout in which captions circulate."""

import json
import re
from collections.abc import Iterable

from stimuli.captions.index import CaptionIndex
from stimuli.captions.wording import without_entity_marks
from stimuli.report import InputError
from stimuli.sheets import Column, Row, read_sheet
from stimuli.sources import SourceFile
from stimuli.text import decode, lines_of, one_line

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


def read_captions(file: SourceFile) -> CaptionIndex:
    index, data = CaptionIndex(file.path), file.read()
    if file.suffix == ".json":
        _read_json(index, file.path, decode(file.path, data))
    elif file.suffix == ".token" or (file.suffix != ".xlsx" and _TOKEN_FILE.search(data[:500])):
        _read_tokens(index, decode(file.path, data))
    else:
        for row in read_sheet(file.path, data, COLUMNS):
            _read_row(index, row)
    return index


def read_sentences(origin: str, files: Iterable[SourceFile]) -> CaptionIndex:
    """A text file for each picture, named after it, with a caption on each line."""
    index = CaptionIndex(origin)
    for file in files:
        try:
            lines = lines_of(decode(file.path, file.read()))
        except InputError as error:
            index.reject(file.path, str(error))
        else:
            captions = [without_entity_marks(line) for line in lines if line.strip()]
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
