"""Runs plain SQL that suits both SQLite and PostgreSQL.

Building a query costs the ORM several times what running it does, so the statements that every take
makes are written out. Everything else uses the ORM.
"""

import json
import threading
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from typing import Any
from uuid import UUID

from django.db import connection

ROWS_AT_ONCE = 500
AS_THEY_ARE = {int, str, bool, float, type(None)}
LONGEST_TURN_S = 1
_writer = threading.Lock()


def rows(statement: str, *values: Any) -> list[tuple[Any, ...]]:
    """Return a statement's rows. SQLite gives booleans as numbers, and JSON as text."""
    with connection.cursor() as cursor:
        cursor.execute(statement, stored(values))
        return cursor.fetchall()


def change(statement: str, *values: Any) -> int:
    """Run a statement, and return how many rows it changed."""
    with connection.cursor() as cursor:
        cursor.execute(statement, stored(values))
        return cursor.rowcount


def change_each(statement: str, each: Sequence[Sequence[Any]]) -> None:
    """Run a statement once for each list of values, all in one trip."""
    if each:
        with connection.cursor() as cursor:
            cursor.executemany(statement, [stored(values) for values in each])


def insert(into: str, new: Iterable[Sequence[Any]], then: str = "") -> list[tuple[Any, ...]]:
    """Add rows to "table (columns)". Return what the clauses in `then` ask for, if anything."""
    returned: list[tuple[Any, ...]] = []
    remaining = iter(new)
    with connection.cursor() as cursor:
        while block := list(islice(remaining, ROWS_AT_ONCE)):
            lists = ", ".join([f"({marks(block[0])})"] * len(block))
            values = stored(value for row in block for value in row)
            cursor.execute(f"INSERT INTO {into} VALUES {lists} {then}", values)
            returned += cursor.fetchall() if cursor.description else []
    return returned


@contextmanager
def in_turn() -> Iterator[None]:
    """Queue this process's threads for SQLite's one writer. Use it outside any transaction.

    SQLite makes a waiter sleep for ever longer between tries, so in a burst its lock often lies
    idle. Behind a long transaction, all leave the queue and wait in SQLite's way.
    """
    has_turn = connection.vendor == "sqlite" and _writer.acquire(timeout=LONGEST_TURN_S)
    try:
        yield
    finally:
        if has_turn:
            _writer.release()


def marks(values: Sized) -> str:
    """Return a placeholder for each value. With no value, `IN (…)` then matches nothing."""
    return ", ".join(["%s"] * len(values)) or "NULL"


def stored(values: Iterable[Any]) -> list[Any]:
    """Return values in the form that Django's fields give them to the database."""
    return [value if type(value) in AS_THEY_ARE else _stored(value) for value in values]


def _stored(value: Any) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    if isinstance(value, UUID):
        return value.hex
    return json.dumps(value) if isinstance(value, dict | list) else value
