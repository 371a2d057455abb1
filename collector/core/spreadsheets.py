"""Keeps users' text as text in the CSV files that Batao writes."""

import re

# Text that starts with a letter stays text, unless it reads as a date or a truth value.
STAYS_TEXT = re.compile(r"(?!(true|false)$|[^\W\d]{3,9}\W*\d{1,4}(\W+\d+)?$)[^\W\d_]", re.I)


def as_constant(text: str) -> str:
    """A CSV has no types. Only a formula that yields the text keeps a spreadsheet's hands off."""
    quoted = text.replace('"', '""')
    return text if not text or STAYS_TEXT.match(text) else f'="{quoted}"'
