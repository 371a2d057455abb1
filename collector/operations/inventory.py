"""What the rows own and what a storage holds, side by side in a scratch database on disk."""

import sqlite3
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from collector.operations.ownership import OWNERS, Owned, Owner
from collector.storage.base import Stored


class Claim(NamedTuple):
    owner: Owner
    row: int
    file: Owned
    stored_size: int | None
    stored_at: float | None

    def stands(self) -> bool:
        """False if its row has since let the file go."""
        return any(file == self.file for _row, file in self.owner.owned(pk=self.row))


class Inventory:
    def __init__(self) -> None:
        self.scratch = sqlite3.connect("")  # A nameless file, gone when it is closed.
        self.scratch.executescript("""
            CREATE TABLE owned (owner, row, name PRIMARY KEY, sha256, size, slack, needed);
            CREATE TABLE stored (name PRIMARY KEY, size, changed_at);
        """)

    def close(self) -> None:
        self.scratch.close()

    def add_owned(self) -> None:
        for number, owner in enumerate(OWNERS):
            self.scratch.executemany(
                "INSERT OR IGNORE INTO owned VALUES (?, ?, ?, ?, ?, ?, ?)",
                ((number, row, *file) for row, file in owner.owned()),
            )

    def add_stored(self, files: Iterable[Stored]) -> None:
        self.scratch.executemany(
            "INSERT OR REPLACE INTO stored VALUES (?, ?, ?)",
            ((_printable(it.name), it.size, it.changed_at.timestamp()) for it in files),
        )

    def needed(self) -> Iterator[Claim]:
        rows = self.scratch.execute(
            "SELECT owner, row, stored.size, changed_at, name, sha256, owned.size, slack "
            "FROM owned LEFT JOIN stored USING (name) WHERE needed"
        )
        for owner, row, stored_size, stored_at, *file in rows:
            yield Claim(OWNERS[owner], row, Owned(*file), stored_size, stored_at)

    def unowned(self) -> Iterator[Stored]:
        rows = self.scratch.execute(
            "SELECT * FROM stored WHERE name NOT IN (SELECT name FROM owned)"
        )
        for name, size, changed_at in rows:
            yield Stored(name, size, datetime.fromtimestamp(changed_at, UTC))


def _printable(name: str) -> str:
    """A stray file's name need not be UTF-8."""
    return name.encode(errors="backslashreplace").decode()
