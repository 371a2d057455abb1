"""Keeps users' text as text in the CSV files and workbooks that Batao writes."""

import io
import re
from collections.abc import Sequence
from typing import Any

CSV_CONTENT_TYPE = "text/csv; charset=utf-8"
XLSX_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMULA = re.compile(r"[=@+-](?!\d+$)")
# Text that starts with a letter stays text, unless it reads as a date or a truth value.
STAYS_TEXT = re.compile(r"(?!(true|false)$|[^\W\d]{3,9}\W*\d{1,4}(\W+\d+)?$)[^\W\d_]", re.I)
NOT_IN_A_SHEETS_NAME = re.compile(r"[^\w -]")
LONGEST_SHEET_NAME = 28  # Excel allows 31, and openpyxl numbers names that repeat.
AS_TEXT = re.compile(r'="(.*)"')


def text_cell(text: str) -> str:
    """Return a CSV cell that a spreadsheet shows as exactly this text.

    A CSV has no types, so text that could be read as a number, a date or a formula is wrapped in a
    formula that yields it.
    """
    quoted = text.replace('"', '""')
    return text if not text or STAYS_TEXT.match(text) else f'="{quoted}"'


def plain_text(cell: str) -> str:
    """Return the text of a cell that `text_cell` may have written."""
    return found[1].replace('""', '"') if (found := AS_TEXT.fullmatch(cell)) else cell


def escape_formula(text: str) -> str:
    """Prefix text that a spreadsheet would run as a formula. Account numbers stay exact."""
    return f"'{text}" if FORMULA.match(text) else text


def workbook(sheets: dict[str, list[list[Any]]], widths: Sequence[int]) -> bytes:
    """Return an xlsx file of these rows, by the sheet's name. `widths` are the first columns'."""
    # Slow to load, and every start of the web server would wait for it.
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(NOT_IN_A_SHEETS_NAME.sub("_", name)[:LONGEST_SHEET_NAME])
        for letter, width in zip("ABCDEFGH", widths, strict=False):
            sheet.column_dimensions[letter].width = width
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                if isinstance(value, str):  # openpyxl would take a leading "=" for a formula.
                    cell = sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", value))
                    cell.data_type, cell.number_format = "s", "@"
                else:
                    sheet.cell(number, column, value)
    book.save(content := io.BytesIO())
    return content.getvalue()
