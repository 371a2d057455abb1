"""Defines the one table that pages, spreadsheets, charts and datasheets are all made from."""

from dataclasses import dataclass, field
from typing import Any

Cell = str | float | None


@dataclass
class Table:
    """A table of figures, whose rows start with a label. A figure with nothing to count is None."""

    key: str
    title: str
    columns: list[str]
    rows: list[list[Any]]
    note: str = ""
    chart: str = ""  # "bars" for named rows, "histogram" for ranges.
    plotted: list[int] = field(default_factory=list)  # The columns that the chart draws.
    question: str = ""  # The key of the profile question that it breaks down by.


def ratio(part: float, whole: float, digits: int = 2) -> float | None:
    return round(part / whole, digits) if whole else None


def percent(part: float, whole: float, digits: int = 1) -> float | None:
    return ratio(100 * part, whole, digits)


def format_cell(cell: Cell) -> str:
    return "–" if cell is None else cell if isinstance(cell, str) else f"{cell:,}"


def format_rows(table: Table) -> list[list[str]]:
    """Format every cell, lining up decimal points unless each row is another kind of figure."""
    if table.columns[0] == "Figure":
        return [[format_cell(cell) for cell in row] for row in table.rows]
    places = [max(map(_decimal_places, column)) for column in zip(*table.rows, strict=True)]
    return [
        [
            f"{cell:,.{digits}f}" if isinstance(cell, float) else format_cell(cell)
            for cell, digits in zip(row, places, strict=True)
        ]
        for row in table.rows
    ]


def _decimal_places(cell: Cell) -> int:
    return len(f"{cell:f}".rstrip("0").partition(".")[2]) if isinstance(cell, float) else 0
