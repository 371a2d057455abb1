"""Splits CSV and its relatives into records, so that one stray quote spoils only its own line."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

SEPARATORS = (",", "\t", ";", "|")
MAX_RECORD_LINES = 100
_DECLARATION = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)
_QUOTED = re.compile(r'"(?:[^"]|"")*"')

# The line that a record starts on, its cells, and what is wrong with it, if anything.
Record = tuple[int, list[str], str | None]


def possible_separators(lines: Sequence[str]) -> Sequence[str]:
    """Return the separator that a first line such as "sep=;" declares, or else all usual ones."""
    declared = _DECLARATION.match(lines[0]) if lines else None
    return (declared[1],) if declared else SEPARATORS


def records(lines: Iterable[str], separator: str) -> Iterator[Record]:
    """Yield each record. A quoted cell can run over several lines."""
    rest, number = iter(lines), 1
    ahead = deque(islice(rest, MAX_RECORD_LINES))
    while ahead:
        line, length = ahead[0], 1
        if '"' not in line:
            yield number, line.rstrip("\r\n").split(separator), None
        else:
            reader = csv.reader(ahead, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                cells = next(reader)
            except csv.Error:
                yield _split_malformed(number, line, separator)
            else:
                yield number, cells, None
                length = reader.line_num
        number += length
        for _ in range(length):
            ahead.popleft()
        ahead.extend(islice(rest, length))


def rejoined(cells: Sequence[str], separator: str) -> str:
    """Return the text that was cut into these cells because it was not quoted."""
    # Parsing a line with quotes drops the space that followed each separator.
    rest = (f" {cell}" if cell[:1].isalpha() else cell for cell in cells[1:])
    return separator.join([cells[0], *rest])


def unquoted(cell: str, all_quoted: bool) -> str:
    """Remove the quotes that a CSV writer added, and keep any others as text.

    A writer leaves quotes doubled inside a pair, or quotes the header too.
    """
    if _QUOTED.fullmatch(cell) and (all_quoted or '""' in cell[1:-1]):
        return cell[1:-1].replace('""', '"')
    return cell


def _split_malformed(number: int, line: str, separator: str) -> Record:
    """Split a line that breaks CSV's rules. Quotes are text, unless one may hide a separator."""
    cells = line.rstrip("\r\n").split(separator)
    if separator in ",;" and any(cell.count('"') % 2 for cell in cells):
        return number, cells, "a quotation mark is not closed, or has text after it"
    return number, [re.sub(r'^\s*"([^"]*)"\s*$', r"\1", cell) for cell in cells], None
