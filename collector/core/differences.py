"""Says in words how a value has changed, for the log and for forms that are out of date."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.utils.text import Truncator

LONGEST_QUOTE, MOST_ITEMS = 120, 6
BREAK = re.compile(r"[\r\n]+|(?<=[.?!।]) +")


def quote(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Decimal):
        return f"{value:,.2f}".removesuffix(".00")
    if isinstance(value, int | float):
        return f"{value:,}"
    return f"“{Truncator(str(value)).chars(LONGEST_QUOTE)}”" if value else "empty"


def added_and_removed(before: Any, after: Any, names: Mapping[str, str]) -> str:
    """Compare two lists, or two texts sentence by sentence. Empty for any other values.

    `names` has the words for items that are codes.
    """
    if isinstance(before, str) and isinstance(after, str):
        parts = [list(filter(None, BREAK.split(text))) for text in (before, after)]
        if max(map(len, parts)) > 1:
            before, after = parts
    if not (isinstance(before, list) and isinstance(after, list)):
        return ""
    moves = [
        f"{verb} {quote(names.get(str(item), item))}"
        for verb, items, others in (("added", after, before), ("removed", before, after))
        for item in items
        if item not in others
    ]
    more = f", and {len(moves) - MOST_ITEMS} more" if len(moves) > MOST_ITEMS else ""
    return f"{', '.join(moves[:MOST_ITEMS]) or 'rearranged'}{more}"
