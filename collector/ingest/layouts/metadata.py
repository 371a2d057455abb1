"""Reads audio that is described by sheets or JSON, such as a NeMo manifest."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from collector.ingest.items import Problem
from collector.ingest.layouts import json_tables
from collector.ingest.layouts.folder import Folder
from collector.ingest.layouts.rows import COLUMNS, LeftOut, Reader, Row, split_in
from collector.ingest.profiles import normalise_name
from qc.files import InputError, sheets
from qc.files.sheets import Positions, locate_columns

JSON = ("*.json", "*.jsonl", "*.ndjson", "*.manifest", "*.jsonl.gz")
TABLES = ("*.csv", "*.tsv", "*.xlsx", "*.xls", "*.ods", "metadata.txt", *JSON)


def reader(folder: Folder) -> Reader:
    readers, unfit = {}, []
    for name in [folder.chosen] if folder.chosen else folder.named(*TABLES):
        try:
            readers[name] = _table_reader(folder, name)
        except InputError as error:
            unfit.append(Problem(name, str(error)))
    if not readers:
        cause = unfit[0].cause if unfit else f"{folder.root} holds no sheet or manifest."
        raise InputError(cause + ("" if folder.chosen else " For audio alone: --layout audio."))
    if len(readers) > 1 and not _are_parts(list(readers)):
        raise InputError(
            f"Several files could describe the audio ({', '.join(list(readers)[:5])}). "
            "Give the path of the right one."
        )

    def rows() -> Iterator[Row | LeftOut | Problem]:
        yield from unfit
        for name, table in readers.items():
            for row in table():
                if isinstance(row, Row):
                    row.cells["split"] = row["split"] or split_in(name)
                    row.is_keyed_by_file = True
                    if row["id"] and len(readers) > 1:  # Each table may count from 1.
                        row.cells["id"] = f"{name}:{row['id']}"
                yield row

    return rows


def json_row(name: str, where: str, entry: dict[str, Any]) -> Row | Problem:
    """Turn a JSON object into a Row, or into a Problem if it cannot be one."""
    cells = {k: v for k, v in json_tables.cells_of(name, entry).items() if v is not None}
    if "file" not in cells:
        return Problem(where, "it names no audio file")
    for key, value in cells.items():
        if not isinstance(value, str):
            return Problem(where, f"its {key} is neither text nor a number")
    return Row(where, posixpath.dirname(name), cells)


def _are_parts(names: list[str]) -> bool:
    """Return whether the tables are parts of one collection: one for each split or subfolder."""
    places = {(posixpath.dirname(name), split_in(name)) for name in names}
    return len(places) == len(names) and ("", "") not in places


def _table_reader(folder: Folder, name: str) -> Reader:
    if name.lower().endswith(tuple(pattern[1:] for pattern in JSON)):
        first = islice(_json_rows(folder, name), sheets.HEADER_WITHIN)
        if not any(isinstance(row, Row) for row in first):
            raise InputError(f'{name} needs an object with a "file" for each recording.')
        return partial(_json_rows, folder, name)
    found = sheets.read_sheet(name, folder.data(name), COLUMNS)
    if not found:
        raise InputError(f"{name} has no rows below its header.")
    return partial(_sheet_rows, folder, name, found)


def _sheet_rows(folder: Folder, name: str, found: list[sheets.Row]) -> Iterator[Row | Problem]:
    header, positions = found[0].header, found[0].positions
    asked, unread = _other_columns(folder, header, positions)
    yield from _missing_column_problems(name, unread, positions)
    for row in found:
        where = f"{name}, line {row.line}"
        if row.problem:
            yield Problem(where, row.problem)
        else:
            answers = {header[i]: row.cells[i].strip() for i in asked if i < len(row.cells)}
            yield Row(where, posixpath.dirname(name), {key: row[key] for key in positions}, answers)


def _json_rows(folder: Folder, name: str) -> Iterator[Row | Problem]:
    asked_in: dict[tuple[str, ...], list[str]] = {}
    for found in json_tables.read_objects(folder, name):
        row = found if isinstance(found, Problem) else json_row(name, *found)
        if isinstance(row, Row) and not isinstance(found, Problem):
            entry = {key: value for key, value in found[1].items() if isinstance(value, str)}
            if (keys := tuple(entry)) not in asked_in:
                asked, unread = _other_columns(folder, keys, locate_columns(keys, COLUMNS) or {})
                if not asked_in:
                    yield from _missing_column_problems(name, unread, row.cells)
                asked_in[keys] = [keys[i] for i in asked]
            row.answers = {key: entry[key].strip() for key in asked_in[keys]}
        yield row


def _other_columns(
    folder: Folder, header: Sequence[str], positions: Positions
) -> tuple[list[int], list[str]]:
    """Sort the unknown columns into the campaign's questions (by index) and the rest (by name)."""
    known = {index for found in positions.values() for index in found}
    others = {i: cell.strip() for i, cell in enumerate(header) if i not in known and cell.strip()}
    asked = [i for i, cell in others.items() if normalise_name(cell) in folder.asked]
    return asked, [cell for i, cell in others.items() if i not in asked]


def _missing_column_problems(
    name: str, unread: list[str], read: Collection[str]
) -> Iterator[Problem]:
    """Report a missing text or speaker column, which may be there under an unknown header."""
    for key in ("transcript", "speaker_id"):
        if unread and key not in read:
            headers = ", ".join(f'"{header}"' for header in unread[:10])
            yield Problem(name, f'no column is headed "{key}". If one of {headers} is, rename it')
