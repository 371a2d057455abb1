"""Parse a file of references or hypotheses: "id text" lines, a table, JSON, trn or STM."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from qc.files import delimited, sheets
from qc.files.sheets import Column
from qc.files.text import decode, lines_of
from qc.scoring.formats import (
    MAX_SECONDS,
    STM,
    STM_FORM,
    STM_IGNORED,
    Unreadable,
    every_line,
    filled_lines,
    is_rttm,
)

MAX_WORDS = 100_000
WORKBOOKS = (".xlsx", ".xls", ".ods")
_IDS = (
    *("utt_id", "utterance_id", "clip_id", "audio_id", "file_id", "audio_filepath", "audio_path"),
    *("path", "file_path", "file_name", "file", "audio", "wav", "key", "utt", "recording", "name"),
)
_WRITTEN = ("pred_text", "hypothesis", "hyp", "prediction", "predicted", "predicted_text", "pred")
_SAID = ("reference", "ref", "ground_truth")
_EITHER = ("text", "transcript", "transcription", "sentence")
_TIMES = {"start": ("start_s", "offset"), "end": ("end_s",), "duration": ("duration_s",)}
_CLIP_START = "recording_start_s"  # In a release's manifests.
_HEADER = re.compile(r"\w*(id|name|file)\s+(text|transcript\w*|sentence)", re.IGNORECASE)
_NOT_AN_ID = re.compile(r'^["{\[]|[,;|]')
_NO_WORD = re.compile(r"(?=.*\d)(?=.*\D)")  # Such as u1. A sentence can begin with a number.
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_TRN = re.compile(r"(?P<text>.*)\((?P<id>[^()\s]+)\)")
_ALTERNATIVES = re.compile(r"\{[^{}/]*/[^{}]*\}")
WITHOUT_IDS = "If its lines have no ids, `batao evaluate --by-line` pairs them in order"

Cells = dict[str, str]  # By the keys of `_columns`.
Rows = Iterable[tuple[int, Cells]]  # With the number of each one's line.


class Line(NamedTuple):
    """The words of one audio file, or of a part of it."""

    id: str
    text: str
    start_s: float | None = None
    end_s: float | None = None
    clip_start_s: float | None = None  # Where the file starts in its recording.


class Texts(NamedTuple):
    name: str
    lines: list[Line]
    ids_may_be_words: bool = False  # They are first words, and nothing shows that they are ids.


def parse(name: str, data: bytes, *, is_reference: bool = False, by_line: bool = False) -> Texts:
    """Read a file in whichever format it has. Raises Unreadable or InputError.

    Where it has both a reference and a prediction, `is_reference` chooses. With `by_line` it needs
    no ids, and plain lines are all text.
    """
    columns, kind = _columns(is_reference, by_line), name.rpartition(".")[2].lower()
    text = "" if name.lower().endswith(WORKBOOKS) else decode(name, data)
    if is_rttm(name, text):
        raise Unreadable(f"{name} is RTTM, which has turns and no text.")
    lines, may_be_words = filled_lines(text), False
    has_header = bool(lines and _HEADER.fullmatch(lines[0][1]))
    start = "".join(line for _number, line in lines[:3])
    if lines and (kind in ("json", "jsonl") or _JSON.match(start)):
        rows = _json_rows(name, text, lines, columns)
    elif kind == "stm" or _all_match(STM, lines, lambda found: "." in found["end"]):
        rows = _stm_rows(name, lines)
    elif kind == "trn" or _is_trn(lines):
        rows = ((n, _nist_cells(name, n, line, _TRN, "text (id)")) for n, line in lines)
    elif (data and not text) or _is_table(kind, text, has_header, by_line, columns):
        rows = _table_rows(name, data, columns)
    elif by_line:
        rows = ((number, {"text": line}) for number, line in enumerate(every_line(text), 1))
    else:
        rows = list(_id_text_rows(name, lines[has_header:]))
        may_be_words = not has_header and not all(_NO_WORD.match(row["id"]) for _n, row in rows)
    found = list(_checked(name, rows, by_line, f". {WITHOUT_IDS}" if may_be_words else ""))
    if not found:
        raise Unreadable(f"{name} has no lines of text.")
    return Texts(name, found, may_be_words)


def _columns(is_reference: bool, by_line: bool) -> tuple[Column, ...]:
    # The key is tried first, so it must be a header that only this side has.
    texts = (*_SAID, *_EITHER) if is_reference else (*_WRITTEN, *_EITHER)
    return (
        Column("id", _IDS, required=not by_line),
        Column(texts[0], texts[1:], prose=True),
        *(Column(key, aliases, required=False) for key, aliases in _TIMES.items()),
        Column(_CLIP_START, required=False),
    )


def _cells(columns: Sequence[Column], value: Callable[[str], str]) -> Cells:
    return {column.key: value(column.key) for column in columns} | {"text": value(columns[1].key)}


def _all_match(
    pattern: re.Pattern[str], lines: list[tuple[int, str]], also: Callable[[re.Match[str]], bool]
) -> bool:
    found = (pattern.fullmatch(line) for _number, line in lines)
    return bool(lines) and all(each and also(each) for each in found)


def _is_trn(lines: list[tuple[int, str]]) -> bool:
    return _all_match(_TRN, lines, lambda found: bool(re.search(r"[\d_-]", found["id"])))


def _is_table(
    kind: str, text: str, has_header: bool, by_line: bool, columns: Sequence[Column]
) -> bool:
    is_named_so = kind in ("csv", "tsv")
    if by_line and is_named_so:
        return True
    if has_header and not (is_named_so and "\t" in text):
        return False
    lines = lines_of(text[:100_000])
    headers = (
        sheets.locate_columns(cells, columns) or {}
        for separator in delimited.possible_separators(lines)
        for _line, cells, _problem in islice(
            delimited.records(lines, separator), sheets.HEADER_WITHIN
        )
    )
    return any("id" in header for header in headers)


def _table_rows(name: str, data: bytes, columns: Sequence[Column]) -> Rows:
    for row in sheets.read_sheet(name, data, columns, max_bytes=len(data)):
        if row.problem:
            raise Unreadable(f"{name}, line {row.line}: {row.problem}.")
        yield row.line, _cells(columns, row.__getitem__)


def _json_rows(
    name: str, text: str, lines: list[tuple[int, str]], columns: tuple[Column, ...]
) -> Rows:
    """Yield the objects of a manifest, which has one on each line, or of a JSON list."""

    def loads(first: int, source: str) -> Any:
        try:
            return json.loads(source, parse_int=str, parse_float=str)
        except (ValueError, RecursionError) as error:
            where, why = first + getattr(error, "lineno", 1) - 1, getattr(error, "msg", error)
            raise Unreadable(f"{name}, line {where}: it is not valid JSON ({why}).") from None

    @cache
    def fields_of(keys: tuple[str, ...]) -> dict[str, str]:
        positions = sheets.locate_columns(keys, columns) or {}
        return {key: keys[found[0]] for key, found in positions.items()}

    is_list, text_field = lines[0][1].startswith("["), None
    entries = enumerate(loads(1, text), 1) if is_list else ((n, loads(n, it)) for n, it in lines)
    for number, entry in entries:
        where = f"{name}, {'entry' if is_list else 'line'} {number}"
        if not (fields := fields_of(tuple(entry)) if isinstance(entry, dict) else {}):
            raise Unreadable(f'{where}: it needs "audio_filepath" or "id", and "text".')
        # Or a line with no prediction would be scored by its own reference.
        if (text_field := text_field or fields[columns[1].key]) != fields[columns[1].key]:
            raise Unreadable(
                f'{where}: its words are in "{fields[columns[1].key]}", '
                f'but the first has them in "{text_field}".'
            )
        values = dict.fromkeys((column.key for column in columns), "")
        for key, field in fields.items():
            if not isinstance(entry[field], str | None):
                raise Unreadable(f'{where}: "{field}" is neither text nor a number.')
            values[key] = entry[field] or ""
        yield number, _cells(columns, values.__getitem__)


def _nist_cells(name: str, number: int, line: str, pattern: re.Pattern[str], form: str) -> Cells:
    if not (found := pattern.fullmatch(line)):
        raise Unreadable(f'{name}, line {number}: a line of this format reads "{form}".')
    if _ALTERNATIVES.search(line):
        raise Unreadable(f"{name}, line {number}: choose one of the words in {{ a / b }}.")
    return found.groupdict()


def _stm_rows(name: str, lines: list[tuple[int, str]]) -> Rows:
    """Yield each segment that is scored. A file with several channels has an id for each."""
    rows = [(number, _nist_cells(name, number, line, STM, STM_FORM)) for number, line in lines]
    channels = Counter(file for file, _channel in {(it["id"], it["channel"]) for _n, it in rows})
    for number, row in rows:
        if row["text"].strip().lower() != STM_IGNORED:
            suffix = f"-{row['channel']}" if channels[row["id"]] > 1 else ""
            yield number, row | {"id": row["id"] + suffix}


def _id_text_rows(name: str, lines: list[tuple[int, str]]) -> Rows:
    table = 'A table needs a header with "id" and "text"'
    if lines and all(line.count("\t") > 1 for _number, line in lines):
        raise Unreadable(f"{name} has more than two columns. {table}.")
    for number, line in lines:
        key, words = (*line.split(None, 1), "")[:2]
        if _NOT_AN_ID.search(key):
            fault = "write an id, a space or tab, and the text"
            raise Unreadable(f"{name}, line {number}: {fault}. {table}. {WITHOUT_IDS}.")
        yield number, {"id": key, "text": words}


def _checked(name: str, rows: Rows, by_line: bool, advice: str) -> Iterator[Line]:
    seen: set[tuple[Any, ...]] = set()
    for number, cells in rows:
        where = f"{name}, line {number}"
        key, words = unicodedata.normalize("NFC", cells.get("id", "").strip()), cells["text"]
        start, end, length, clip_start = (
            _seconds(where, column, cells.get(column, "")) for column in (*_TIMES, _CLIP_START)
        )
        if end is None and length is not None:
            end = (start or 0) + length
        place = (key,) if start is None else (key, start, end)
        fault = ""
        if "\x00" in key + words or "\x1b" in key + words:
            fault = "it has a NUL or a terminal's colour code; save it as plain UTF-8 text"
        elif not (key or by_line):
            fault = "it has no id"
        elif place in seen and not by_line:
            fault = f"the id {key[:80]} is there twice{advice}"
        elif start is not None and end is not None and end < start:
            fault = "it ends before it starts"
        elif len(words) > MAX_WORDS and len(words.split()) > MAX_WORDS:
            fault = f"more than {MAX_WORDS:,} words"
        elif len(words) > 10 * MAX_WORDS:
            fault = f"more than {10 * MAX_WORDS:,} characters"
        if fault:
            raise Unreadable(f"{where}: {fault}.")
        seen.add(place)
        yield Line(key, words.strip(), start, end, clip_start)


def _seconds(where: str, column: str, cell: str) -> float | None:
    if not cell:
        return None
    try:
        if 0 <= (seconds := float(cell)) < MAX_SECONDS:
            return seconds
    except ValueError:
        pass
    raise Unreadable(f'{where}: the {column} is "{cell[:30]}". Write seconds, such as 12.5.')
