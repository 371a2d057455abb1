"""Writes tables as CSV, with plain values for programs, and as a workbook for spreadsheets."""

import csv
import io
import re

from collector.core.spreadsheets import escape_formula
from collector.statistics.tables import Table

NOT_IN_A_SHEETS_NAME = re.compile(r"[^\w -]")
LONGEST_SHEET_NAME = 28  # Excel allows 31, and openpyxl numbers names that repeat.


def as_csv(table: Table) -> str:
    sheet = io.StringIO()
    csv.writer(sheet).writerows(
        [escape_formula(cell) if isinstance(cell, str) else cell for cell in row]
        for row in (table.columns, *table.rows)
    )
    return "\ufeff" + sheet.getvalue()  # The mark makes Excel read it as UTF-8.


def as_xlsx(tables: list[Table]) -> bytes:
    """Return a workbook with a sheet for each table that has rows, in which text is only text."""
    # Slow to load, and every start of the web server would wait for it.
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = openpyxl.Workbook()
    book.remove(book.active)
    for table in (each for each in tables if each.rows):
        sheet = book.create_sheet(NOT_IN_A_SHEETS_NAME.sub("_", table.key)[:LONGEST_SHEET_NAME])
        sheet.column_dimensions["A"].width = 36
        for number, row in enumerate([table.columns, *table.rows], 1):
            for column, value in enumerate(row, 1):
                if isinstance(value, str):  # openpyxl would take a leading "=" for a formula.
                    cell = sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", value))
                    cell.data_type, cell.number_format = "s", "@"
                else:
                    sheet.cell(number, column, value)
    book.save(content := io.BytesIO())
    return content.getvalue()
