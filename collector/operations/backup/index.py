"""A snapshot's list of files: each one's name in storage, and which bytes it had."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    name: str
    size: int
    sha256: str
    stored_at: float | None


class Index:
    """With no path, it is empty."""

    def __init__(self, path: Path | None) -> None:
        finished = path is not None and path.exists()
        address = f"{path.resolve().as_uri()}?immutable={finished:d}" if path else ""
        self.rows = sqlite3.connect(address, uri=True)
        if not finished:
            self.rows.executescript("""
                PRAGMA journal_mode = OFF;
                PRAGMA synchronous = OFF;
                CREATE TABLE files (name PRIMARY KEY, size, sha256, stored_at) WITHOUT ROWID;
                CREATE INDEX by_content ON files (sha256);
            """)

    def close(self) -> None:
        self.rows.commit()
        self.rows.close()

    def add(self, entry: Entry) -> None:
        self.rows.execute("INSERT INTO files VALUES (?, ?, ?, ?)", entry)

    def get(self, name: str) -> Entry | None:
        row = self.rows.execute("SELECT * FROM files WHERE name = ?", [name]).fetchone()
        return Entry(*row) if row else None

    def uses(self, sha256: str) -> bool:
        return bool(self.rows.execute("SELECT 1 FROM files WHERE sha256 = ?", [sha256]).fetchone())

    def __iter__(self) -> Iterator[Entry]:
        return map(Entry._make, self.rows.execute("SELECT * FROM files"))
