"""Reads a CSV, TSV or xlsx table as people save it.

The header row is found by the columns that the caller wants. Cells stay text, leading zeros and
all.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO, NamedTuple

from qc.files import InputError, delimited, xlsx
from qc.files.delimited import Record
from qc.files.text import decode, lines_of

__all__ = ["Column", "InputError", "Row", "Workbook", "columns_in", "read_sheet", "stream_sheet"]

MAX_BYTES = 64_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
HEADER_WITHIN = 30
_PUNCTUATION = re.compile(r"[\s_\-.,:;*?!/()\[\]'\"#\ufeff\u200b]+")
_NUMBERING = re.compile(r" ?\d+$")

Positions = dict[str, list[int]]  # The indexes of each column's cells, by its key.


@dataclass(frozen=True)
class Column:
    """A wanted column. Headers are compared without letter case or punctuation."""

    key: str
    aliases: tuple[str, ...] = ()  # Whole headers, tried in order after the key.
    keywords: tuple[str, ...] = ()  # Words within a long header, tried if no alias fits.
    required: bool = True
    repeats: bool = False  # "caption 1", "caption 2", ... all belong to it.
    prose: bool = False  # If it comes last, separators typed in it without quotes are text.
    merges: bool = False  # A cell that is merged over several rows stands for each of them.


@dataclass(slots=True)
class Row:
    """A row below the header, whose cells are looked up by a column's key."""

    line: int
    cells: list[str]  # Every cell as it was found, wanted or not.
    positions: Positions
    problem: str | None  # Why the cells cannot be trusted; report such a row and skip it.
    header: Sequence[str] = ()
    merged: dict[str, str] | None = None  # What cells that reach down into it hold, by key.

    def __getitem__(self, key: str) -> str:
        """Return the column's text, stripped, or "" if the cell or the column is absent."""
        if self.merged and key in self.merged:
            return self.merged[key]
        found = self.positions.get(key)
        return self.cells[found[0]].strip() if found and found[0] < len(self.cells) else ""

    def every(self, key: str) -> list[str]:
        """Return the filled cells of a column that repeats."""
        cells, found = self.cells, self.positions.get(key, ())
        return [text for i in found if i < len(cells) and (text := cells[i].strip())]


class _Table(NamedTuple):
    title: str
    separator: str
    records: Callable[[], Iterable[Record]]
    merged: dict[tuple[int, int], int] | None = None


class _Header(NamedTuple):
    table: _Table
    line: int
    cells: list[str]
    positions: Positions
    is_prose: bool  # A sentence such as "Call, text, or write?" only looks like a header.


class Workbook:
    """A workbook that is parsed once, so that its sheets can be read for different columns."""

    def __init__(self, name: str, data: bytes) -> None:
        self._name, self._tables = name, _candidate_tables(name, data, MAX_ROWS)
        self.filled = [  # The titles of the sheets that hold anything.
            it.title for it in self._tables if any(any(cells) for _, cells, _ in it.records())
        ]

    def rows(self, columns: Sequence[Column], title: str = "") -> Iterator[Row]:
        """Return the rows of the sheet with this title, or of the one that has the columns."""
        tables = [it for it in self._tables if title in ("", it.title)]
        return _rows(_find_header(self._name, tables, columns), columns)


def read_sheet(
    name: str,
    source: bytes | IO[bytes],
    columns: Sequence[Column],
    *,
    max_bytes: int = MAX_BYTES,
    max_rows: int = MAX_ROWS,
) -> list[Row]:
    """Return the filled rows below the header. Raise InputError if the whole file is unusable."""
    data = source if isinstance(source, bytes) else source.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise InputError(f"{name} is larger than {max_bytes / 10**6:g} MB.")
    header = _find_header(name, _candidate_tables(name, data, max_rows), columns)
    rows = list(islice(_rows(header, columns), max_rows + 1))
    if len(rows) > max_rows:
        raise InputError(f"{name} has more than {max_rows:,} rows.")
    return rows


def stream_sheet(
    name: str, lines: Callable[[], Iterable[str]], columns: Sequence[Column]
) -> Iterator[Row]:
    """Do as `read_sheet` for delimited text of any length. Each call of `lines` starts it anew."""
    return _rows(_find_header(name, _text_tables(lines), columns), columns)


def columns_in(name: str, data: bytes, columns: Sequence[Column]) -> tuple[set[str], Sequence[str]]:
    """Return the keys of the columns that a sheet has, and its other headers. Raises InputError."""
    found = _possible_headers(_candidate_tables(name, data, MAX_ROWS), columns)
    if not (best := max(found, key=_header_score, default=None)):
        return set(), ()
    claimed = {index for indexes in best.positions.values() for index in indexes}
    return set(best.positions), [it for index, it in enumerate(best.cells) if index not in claimed]


def locate_columns(cells: Sequence[str], columns: Sequence[Column]) -> Positions | None:
    """Return where each column is in a header row, or None if the row lacks a required one."""
    free = {index: _normalise(cell) for index, cell in enumerate(cells) if cell.strip()}
    positions: Positions = {}
    # Whole headers are claimed first, so that a keyword cannot take another column's header.
    for match in (_by_alias, _by_keyword):
        for column in columns:
            if column.key not in positions and (found := match(column, free)):
                positions[column.key] = found
                free = {index: header for index, header in free.items() if index not in found}
    complete = all(column.key in positions for column in columns if column.required)
    return positions if positions and complete else None


def refuse_ambiguity(
    name: str, header: Sequence[str], columns: Sequence[Column], positions: Positions
) -> None:
    """Raise InputError if several headers fit a column that does not repeat."""
    for column in columns:
        found = positions.get(column.key, [])
        if len(found) > 1 and not column.repeats:
            headers = " and ".join(f'"{header[index].strip()}"' for index in found)
            raise InputError(
                f"{name}: the columns {headers} could each be the {column.key}. "
                f'Head only the right one "{column.key}".'
            )


def _candidate_tables(name: str, data: bytes, max_rows: int) -> list[_Table]:
    """Return each way to read the file: a workbook's sheets, or text cut at each separator."""
    if name.lower().endswith((".xls", ".ods", ".numbers")):
        raise InputError(f'{name} cannot be read. Save it as xlsx or "CSV UTF-8".')
    if name.lower().endswith(".xlsx"):
        sheets = xlsx.read_worksheets(name, data, max_rows)
        return [
            _Table(title, "", partial(iter, it.records), it.merged) for title, it in sheets.items()
        ]
    return _text_tables(partial(iter, lines_of(decode(name, data))))


def _text_tables(lines: Callable[[], Iterable[str]]) -> list[_Table]:
    def records(separator: str) -> Iterator[Record]:
        return delimited.records(lines(), separator)

    separators = delimited.possible_separators(list(islice(lines(), 1)))
    return [_Table("", separator, partial(records, separator)) for separator in separators]


def _possible_headers(tables: list[_Table], columns: Sequence[Column]) -> list[_Header]:
    has_prose = any(column.prose for column in columns)
    return [
        _Header(table, line, cells, positions, has_prose and _ends_a_sentence(cells, positions))
        for table in tables
        for line, cells, _ in islice(table.records(), HEADER_WITHIN)
        if len(cells) <= MAX_COLUMNS and (positions := locate_columns(cells, columns))
    ]


def _ends_a_sentence(cells: Sequence[str], positions: Positions) -> bool:
    last = max(index for index, cell in enumerate(cells) if cell.strip())
    is_wanted = any(last in found for found in positions.values())
    return (
        not is_wanted
        and cells[last].strip().endswith((".", "?", "!", "।"))
        and " " in cells[last].strip()
    )


def _find_header(name: str, tables: list[_Table], columns: Sequence[Column]) -> _Header:
    if not (found := _possible_headers(tables, columns)):
        wanted = " and ".join(f'"{column.key}"' for column in columns if column.required)
        wanted = wanted or " or ".join(f'"{column.key}"' for column in columns[:2])
        raise InputError(f"{name} needs a header row with {wanted} in its first rows.")
    if len(titles := sorted({header.table.title for header in found})) > 1:
        raise InputError(f"{name} has several sheets that fit ({', '.join(titles)}). Keep one.")
    # A title, or a line cut at the wrong separator, can fit too, but never better.
    header = max(found, key=_header_score)
    refuse_ambiguity(name, header.cells, columns, header.positions)
    return header


def _header_score(header: _Header) -> tuple[bool, int, bool, int, int]:
    """Rank a possible header: most wanted columns, then several cells, then earliest, widest."""
    filled = sum(bool(cell.strip()) for cell in header.cells)
    return not header.is_prose, len(header.positions), filled > 1, -header.line, len(header.cells)


def _rows(header: _Header, columns: Sequence[Column]) -> Iterator[Row]:
    separator, positions, width = header.table.separator, header.positions, len(header.cells)
    ends_in_prose = any(it.prose and width - 1 in positions.get(it.key, ()) for it in columns)
    merged = header.table.merged or {}
    merging = [it.key for it in columns if it.merges and it.key in positions and merged]
    reaching: dict[str, tuple[int, str]] = {}  # The last row and the text, by key.
    for line, cells, problem in header.table.records():
        if line <= header.line or cells == header.cells or not "".join(cells).strip():
            continue
        if separator and len(cells) > width and "".join(cells[width:]).strip():
            if ends_in_prose and separator != "\t":
                cells = [*cells[: width - 1], delimited.rejoined(cells[width - 1 :], separator)]
            else:
                problem = problem or f"it has {len(cells)} cells, but the header has {width}"
        row = Row(line, cells, positions, problem, header.cells)
        for key in merging:
            if last := merged.get((line, positions[key][0])):
                reaching[key] = last, row[key]
        if reaching:
            row.merged = {key: text for key, (last, text) in reaching.items() if line <= last}
        yield row


def _by_alias(column: Column, headers: dict[int, str]) -> list[int]:
    if column.repeats:
        headers = {index: _NUMBERING.sub("", header) for index, header in headers.items()}
    for alias in (column.key, *column.aliases):
        wanted = _normalise(alias).replace(" ", "")
        if found := [i for i, header in headers.items() if header.replace(" ", "") == wanted]:
            return found
    return []


def _by_keyword(column: Column, headers: dict[int, str]) -> list[int]:
    words = [f" {_normalise(keyword)} " for keyword in column.keywords]
    return [i for i, header in headers.items() if any(word in f" {header} " for word in words)]


def _normalise(header: str) -> str:
    return _PUNCTUATION.sub(" ", header).strip().casefold()
