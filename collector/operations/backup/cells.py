"""SQLite's values to and from the text format of PostgreSQL's COPY, a column at a time."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, time, timedelta
from typing import Any

from django.utils.dateparse import parse_duration

NULL = "\\N"
Convert = Callable[[Any], Any]
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\\": "\\"}
_ESCAPE = re.compile(r"\\(.)")


def _escaped(value: object) -> str:
    text = str(value).replace("\\", "\\\\")
    return text.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t")


def _unescaped(cell: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPED[found[1]], cell) if "\\" in cell else cell


def _microseconds(cell: str) -> int:
    return (parse_duration(cell) or timedelta()) // timedelta(microseconds=1)


# By Django's name for a field: how a value is written, and how it is read. PostgreSQL reads what
# SQLite keeps. SQLite compares text, so it must get each value spelled just as Django spells it.
_KINDS: dict[str, tuple[Convert, Convert]] = {
    "BinaryField": (lambda it: "\\\\x" + it.hex(), lambda it: bytes.fromhex(it[3:])),
    "BooleanField": (str, lambda it: it in ("t", "1")),
    "DateTimeField": (str, lambda it: str(datetime.fromisoformat(it.removesuffix("+00")))),
    "DurationField": (lambda it: f"{it / 10**6:.6f}", _microseconds),
    "FloatField": (repr, float),
    "TimeField": (str, lambda it: str(time.fromisoformat(it))),
    "UUIDField": (str, lambda it: it.replace("-", "")),
}


def _converters(kind: str) -> tuple[Convert, Convert]:
    if kind.endswith(("IntegerField", "AutoField")):
        return str, int
    return _KINDS.get(kind, (_escaped, _unescaped))


def _each(convert: Convert, column: Sequence[Any], null: object, becomes: object) -> Iterable[Any]:
    if null not in column:
        return map(convert, column)
    return [becomes if value == null else convert(value) for value in column]


def to_text(rows: Sequence[Sequence[Any]], kinds: Sequence[str]) -> str:
    columns = [
        _each(_converters(kind)[0], [row[at] for row in rows], None, NULL)
        for at, kind in enumerate(kinds)
    ]
    return "\n".join(map("\t".join, zip(*columns, strict=True))) + "\n"


def to_rows(lines: str, kinds: Sequence[str]) -> Iterable[tuple[Any, ...]]:
    cells = lines[:-1].replace("\n", "\t").split("\t")
    columns = [
        _each(_converters(kind)[1], cells[at :: len(kinds)], NULL, None)
        for at, kind in enumerate(kinds)
    ]
    return zip(*columns, strict=True)
