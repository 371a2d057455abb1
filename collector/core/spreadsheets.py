"""Keeps users' text as text in the CSV files that Batao writes."""

import re

CSV_CONTENT_TYPE = "text/csv; charset=utf-8"
XLSX_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMULA = re.compile(r"[=@+-](?!\d+$)")
# Text that starts with a letter stays text, unless it reads as a date or a truth value.
STAYS_TEXT = re.compile(r"(?!(true|false)$|[^\W\d]{3,9}\W*\d{1,4}(\W+\d+)?$)[^\W\d_]", re.I)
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
