"""Reads a sheet's rows by its heading, and reports the columns that nothing reads."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import partial

from collector.ingest.items import NotRead, Problem
from collector.ingest.layouts.folder import Folder
from collector.ingest.layouts.rows import Row
from collector.ingest.profiles import normalise_name
from qc.files import sheets
from qc.files.sheets import Column, Positions

WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


class Heading:
    """A table's columns: the known ones, those of the campaign's questions, and the rest."""

    def __init__(
        self, folder: Folder, name: str, header: Sequence[str], positions: Positions
    ) -> None:
        self._name, self._known = name, {key: found[0] for key, found in positions.items()}
        others = {i: it.strip() for i, it in enumerate(header) if i not in self._known.values()}
        self.asked = {i: it for i, it in others.items() if normalise_name(it) in folder.asked}
        self._unread = [it for i, it in others.items() if it and i not in self.asked]
        self._unheaded = [i for i, it in others.items() if not it]

    def rows(self, where: str, cells: Sequence[str]) -> Iterator[Row | Problem]:
        """Yield the Row of these cells, and a note on each that is filled but has no heading."""
        known = {key: cells[i] for key, i in self._known.items() if i < len(cells)}
        answers = {it: cells[i].strip() for i, it in self.asked.items() if i < len(cells)}
        yield Row(where, posixpath.dirname(self._name), known, answers)
        for i in self._unheaded:
            if i < len(cells) and cells[i].strip():
                yield NotRead(where, f"column {i + 1}, which has no heading")

    def unread(self) -> Iterator[NotRead]:
        if self._unread:
            yield NotRead(self._name, f"the column(s) {_quoted(self._unread)}")

    def doubts(self) -> Iterator[Problem]:
        """Report a missing text or speaker column, which may be there under an unknown header."""
        for key in ("transcript", "speaker_id"):
            if self._unread and key not in self._known:
                advice = f"If one of {_quoted(self._unread[:10])} is, rename it"
                yield Problem(self._name, f'no column is headed "{key}". {advice}')


def sheet_rows(
    folder: Folder, name: str, columns: Sequence[Column], title: str = ""
) -> Iterator[sheets.Row]:
    """Return the rows below a sheet's header. Only a workbook is held in memory."""
    if name.lower().endswith(WORKBOOKS):
        return folder.workbook(name).rows(columns, title)
    return sheets.stream_sheet(name, partial(folder.raw_lines, name), columns)


def _quoted(headers: list[str]) -> str:
    return ", ".join(f'"{header}"' for header in headers)
