"""Writes tables as CSV, with plain values for programs, and as a workbook for spreadsheets."""

import csv
import io

from collector.core.spreadsheets import escape_formula, workbook
from collector.statistics.tables import Table


def as_csv(table: Table) -> str:
    sheet = io.StringIO()
    csv.writer(sheet).writerows(
        [escape_formula(cell) if isinstance(cell, str) else cell for cell in row]
        for row in (table.columns, *table.rows)
    )
    return "\ufeff" + sheet.getvalue()  # The mark makes Excel read it as UTF-8.


def as_xlsx(tables: list[Table]) -> bytes:
    """Return a workbook with a sheet for each table that has rows."""
    return workbook({it.key: [it.columns, *it.rows] for it in tables if it.rows}, widths=[36])
