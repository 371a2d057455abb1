"""Lays out error rates for a terminal."""

from typing import Any

Outcome = tuple[dict[str, Any], list[str], list[str]]  # For JSON, for a terminal, and warnings.


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.2%}"


def aligned(rows: list[list[str]]) -> list[str]:
    """Lay out rows as lines, with the first column to the left and the others to the right."""
    first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]) for row in rows]
