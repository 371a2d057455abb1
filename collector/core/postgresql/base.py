"""Adapts Django's PostgreSQL backend so that nothing on the server outlives a transaction.

A pooler such as PgBouncer may run each transaction on another of the server's connections. Django
prepares no statements, and PgBouncer itself keeps track of the time zone. That leaves cursors.
"""

import pickle
from collections.abc import Iterator
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import Any

from django.db.backends.postgresql import base

ROWS_AT_ONCE = 2000
BYTES_IN_MEMORY = 2**20


class DatabaseWrapper(base.DatabaseWrapper):
    def chunked_cursor(self) -> Any:
        """Return the cursor behind `QuerySet.iterator()`."""
        cursor = super().chunked_cursor()
        return cursor if self.in_atomic_block else SpooledCursor(cursor)


class SpooledCursor:
    """Reads a server's cursor to its end in one transaction, and gives the rows from a file.

    Memory stays small, and a slow reader keeps no transaction open. The file has no name.
    """

    def __init__(self, cursor: Any) -> None:
        self.cursor = cursor
        self.spool = SpooledTemporaryFile(BYTES_IN_MEMORY)  # noqa: SIM115
        self.rows: Iterator[Any] = iter(())

    def execute(self, sql: str, parameters: Any = None) -> None:
        database, blocks = self.cursor.db, 0
        with database.wrap_database_errors, database.connection.transaction(), self.cursor:
            self.cursor.execute(sql, parameters)
            while block := self.cursor.fetchmany(ROWS_AT_ONCE):
                pickle.dump(block, self.spool)
                blocks += 1
        self.spool.seek(0)
        self.rows = chain.from_iterable(pickle.load(self.spool) for _ in range(blocks))

    def fetchmany(self, size: int) -> list[Any]:
        return list(islice(self.rows, size))

    def close(self) -> None:
        self.spool.close()
