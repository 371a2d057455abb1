"""Reads a collection's separate tables of speakers, such as speakers.csv or SPEAKERS.TXT."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from collector.ingest.items import NotRead, Problem
from collector.ingest.layouts import json_tables
from collector.ingest.layouts.folder import Folder
from collector.ingest.layouts.headings import Heading, sheet_rows
from collector.ingest.layouts.rows import COLUMNS, PROFILE, Row
from qc.files import InputError
from qc.files.sheets import Column, Positions, locate_columns

_SHEETS, _JSON = (".csv", ".tsv", ".xlsx"), (".json", ".jsonl")
_NAMED_SO = re.compile(r"speaker|spk|participant|informant|talker|reader|metainfo", re.IGNORECASE)
_BY_KEY = {column.key: column for column in COLUMNS}
_IDS = [it for it in _BY_KEY["speaker_id"].aliases if it != "speaker_name"]
_COLUMNS = (
    Column("speaker_id", (*_IDS, "reader", "id", "code", "speaker_name", "name")),
    *(_BY_KEY[key] for key in PROFILE),
)
# Only so that a "|" in the last cell, as LibriSpeech has one, does not spoil its row.
_NAME = Column("name", required=False, prose=True)
# What only a table of recordings has. An "id" can be a speaker's.
_OF_RECORDINGS = [
    replace(it, aliases=tuple(set(it.aliases) - {"id"}), keywords=(), required=False)
    for it in (_BY_KEY["file"], _BY_KEY["transcript"])
]

Record = tuple[str, tuple[str, ...], list[str]]  # Where it is, its header and its cells.


def rows(folder: Folder) -> Iterator[Row | Problem]:
    """Yield the rows of all the folder's tables of speakers, those within a workbook included."""
    for name in folder.unread():
        if name != folder.chosen and is_table(folder, name):
            folder.mark_read(name)
            yield from _rows(folder, name)
        elif name.lower().endswith(".xlsx"):
            yield from _other_sheets(folder, name)


def is_table(folder: Folder, name: str, title: str = "") -> bool:
    """Return whether a file, or one sheet of it, has a row for each speaker and names no audio."""
    is_named_so = bool(_NAMED_SO.search(title or posixpath.basename(name)))
    if name.lower().endswith((*_SHEETS, *_JSON, ".txt") if is_named_so else _SHEETS):
        with suppress(InputError):  # It is then reported as a table of recordings, or as unread.
            if not title and len(_titles(folder, name)) > 1:
                return False
            found = _records(folder, name, title)
            first = next((it for it in found if not isinstance(it, Problem)), None)
            return bool(first and _describes_speakers(folder, name, first, is_named_so))
    return False


def _rows(folder: Folder, name: str, title: str = "") -> Iterator[Row | Problem]:
    headings: dict[tuple[str, ...], Heading] = {}
    for found in _records(folder, name, title):
        if isinstance(found, Problem):
            yield found
            continue
        where, header, cells = found
        if header not in headings:
            headings[header] = Heading(folder, name, header, _positions(header))
            yield from headings[header].unread()
        yield from headings[header].rows(where, cells)


def _other_sheets(folder: Folder, name: str) -> Iterator[Row | Problem]:
    """Read a workbook's sheets of speakers, and report those that list no recordings either."""
    titles = _titles(folder, name)
    for title in titles if titles[1:] else ():
        if is_table(folder, name, title):
            yield from _rows(folder, name, title)
            continue
        try:
            sheet_rows(folder, name, COLUMNS, title)
        except InputError:
            yield NotRead(name, f'the sheet "{title}"')


def _titles(folder: Folder, name: str) -> list[str]:
    with suppress(InputError):
        return folder.workbook(name).filled if name.lower().endswith(".xlsx") else []
    return []


def _describes_speakers(folder: Folder, name: str, first: Record, is_named_so: bool) -> bool:
    _where, header, cells = first
    positions = _positions(header)
    if not positions or locate_columns(header, _OF_RECORDINGS):
        return False
    if file := (locate_columns(header, COLUMNS) or {}).get("file"):
        is_another = file != positions["speaker_id"] and file[0] < len(cells)
        names_audio = is_another and folder.finds(cells[file[0]], posixpath.dirname(name))
        if names_audio or not is_named_so:
            return False
    return len(positions) > 1 or bool(Heading(folder, name, header, positions).asked)


def _positions(header: tuple[str, ...]) -> Positions:
    return locate_columns(header, _COLUMNS) or {}


def _records(folder: Folder, name: str, title: str) -> Iterator[Record | Problem]:
    if name.lower().endswith(_JSON):
        for found in json_tables.read_objects(folder, name):
            if isinstance(found, Problem):
                yield found
            else:
                where, entry = found
                cells = [it if isinstance(it, str) else "" for it in entry.values()]
                yield where, tuple(entry), cells
        return
    for row in sheet_rows(folder, name, (*_COLUMNS, _NAME), title):
        where = ", ".join(filter(None, [name, title, f"line {row.line}"]))
        yield Problem(where, row.problem) if row.problem else (where, tuple(row.header), row.cells)
