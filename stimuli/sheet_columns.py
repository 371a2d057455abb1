"""Recognises a sheet's header row by the columns that the caller wants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from stimuli.report import InputError

_PUNCTUATION = re.compile(r"[\s_\-.,:;*?!/()\[\]'\"#\ufeff\u200b]+")
_NUMBERING = re.compile(r" ?\d+$")


@dataclass(frozen=True)
class Column:
    """A wanted column. Headers are compared without letter case or punctuation."""

    key: str
    aliases: tuple[str, ...] = ()  # Whole headers, tried in order after the key.
    keywords: tuple[str, ...] = ()  # Words within a long header, tried if no alias fits.
    required: bool = True
    repeats: bool = False  # "caption 1", "caption 2", ... all belong to it.
    prose: bool = False  # If it comes last, separators typed in it without quotes are text.


Positions = dict[str, list[int]]


def locate(cells: Sequence[str], columns: Sequence[Column]) -> Positions | None:
    """Where each column is if this row is the header; None if a required one is not in it."""
    free = {index: _plain(cell) for index, cell in enumerate(cells) if cell.strip()}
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
    for column in columns:
        found = positions.get(column.key, [])
        if len(found) > 1 and not column.repeats:
            headers = " and ".join(f'"{header[index].strip()}"' for index in found)
            raise InputError(
                f"{name}: the columns {headers} could each be the {column.key}. "
                f'Head only the right one "{column.key}".'
            )


def _by_alias(column: Column, headers: dict[int, str]) -> list[int]:
    if column.repeats:
        headers = {index: _NUMBERING.sub("", header) for index, header in headers.items()}
    for alias in (column.key, *column.aliases):
        wanted = _plain(alias).replace(" ", "")
        if found := [i for i, header in headers.items() if header.replace(" ", "") == wanted]:
            return found
    return []


def _by_keyword(column: Column, headers: dict[int, str]) -> list[int]:
    words = [f" {_plain(keyword)} " for keyword in column.keywords]
    return [i for i, header in headers.items() if any(word in f" {header} " for word in words)]


def _plain(header: str) -> str:
    return _PUNCTUATION.sub(" ", header).strip().casefold()
