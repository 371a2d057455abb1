"""Keeps lists and mappings in temporary files, so that memory does not grow with a collection.

Each is a nameless SQLite database, which goes with its object or its process.
"""

import pickle
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, MutableMapping
from itertools import groupby
from operator import itemgetter
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")
CACHE_KB = 256


class _Database:
    def __init__(self, schema: str) -> None:
        connection = sqlite3.connect("", check_same_thread=False)  # Any thread may collect it.
        weakref.finalize(self, connection.close)
        connection.executescript(f"PRAGMA journal_mode=OFF; PRAGMA cache_size=-{CACHE_KB};{schema}")
        self._run = connection.execute

    def __bool__(self) -> bool:
        return bool(self._run("SELECT 1 FROM t LIMIT 1").fetchone())

    def __len__(self) -> int:
        return int(self._run("SELECT count(*) FROM t").fetchone()[0])


class DiskList(_Database, Generic[Value]):
    """A list that only grows."""

    def __init__(self, values: Iterable[Value] = ()) -> None:
        super().__init__("CREATE TABLE t (value)")
        for value in values:
            self.append(value)

    def append(self, value: Value) -> None:
        self._run("INSERT INTO t VALUES (?)", [pickle.dumps(value)])

    def __getitem__(self, index: int) -> Value:
        if found := self._run("SELECT value FROM t WHERE rowid = ?", [index + 1]).fetchone():
            return pickle.loads(found[0])
        raise IndexError(index)

    def __iter__(self) -> Iterator[Value]:
        return (pickle.loads(value) for (value,) in self._run("SELECT value FROM t ORDER BY rowid"))


class DiskDict(_Database, MutableMapping[str, Value]):
    """A dict with text keys. A value is a copy, so one that is changed must be stored again."""

    def __init__(self, pairs: Iterable[tuple[str, Value]] = ()) -> None:
        super().__init__("CREATE TABLE t (key UNIQUE, value)")
        self.update(pairs)

    def __getitem__(self, key: str) -> Value:
        if found := self._run("SELECT value FROM t WHERE key = ?", [_encoded(key)]).fetchone():
            return pickle.loads(found[0])
        raise KeyError(key)

    def __setitem__(self, key: str, value: Value) -> None:
        upsert = "INSERT INTO t VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value=excluded.value"
        self._run(upsert, [_encoded(key), pickle.dumps(value)])

    def __delitem__(self, key: str) -> None:
        if not self._run("DELETE FROM t WHERE key = ?", [_encoded(key)]).rowcount:
            raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return (_decoded(key) for (key,) in self._run("SELECT key FROM t ORDER BY rowid"))


class DiskSet(_Database):
    """A set of texts, which come out sorted."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        super().__init__("CREATE TABLE t (key PRIMARY KEY) WITHOUT ROWID")
        for key in keys:
            self.add(key)

    def add(self, key: str) -> bool:
        """Add a text, and return whether it is new."""
        return bool(self._run("INSERT OR IGNORE INTO t VALUES (?)", [_encoded(key)]).rowcount)

    def __contains__(self, key: str) -> bool:
        return bool(self._run("SELECT 1 FROM t WHERE key = ?", [_encoded(key)]).fetchone())

    def __iter__(self) -> Iterator[str]:
        return (_decoded(key) for (key,) in self._run("SELECT key FROM t ORDER BY key"))


class DiskGroups(_Database, Generic[Value]):
    """Lists of values by a text key. The lists come out in the order in which they were begun."""

    def __init__(self, pairs: Iterable[tuple[str, Value]] = ()) -> None:
        super().__init__("CREATE TABLE t (key, value); CREATE INDEX by_key ON t (key)")
        for key, value in pairs:
            self.add(key, value)

    def add(self, key: str, value: Value) -> None:
        self._run("INSERT INTO t VALUES (?, ?)", [_encoded(key), pickle.dumps(value)])

    def __getitem__(self, key: str) -> list[Value]:
        return self.first(key, -1)

    def first(self, key: str, count: int) -> list[Value]:
        """Return the start of a list that may be long."""
        query = "SELECT value FROM t WHERE key = ? ORDER BY rowid LIMIT ?"
        return _values(self._run(query, [_encoded(key), count]))

    def __iter__(self) -> Iterator[list[Value]]:
        rows = self._run(
            "SELECT t.value, first.rowid FROM t first CROSS JOIN t ON t.key = first.key "
            "WHERE first.rowid = (SELECT min(rowid) FROM t WHERE key = first.key) "
            "ORDER BY first.rowid, t.rowid"
        )
        return (_values(group) for _first, group in groupby(rows, itemgetter(1)))


def _values(rows: Iterable[Any]) -> list[Any]:
    return [pickle.loads(row[0]) for row in rows]


def _encoded(key: str) -> bytes:
    return key.encode(errors="surrogatepass")  # A file's name need not be valid UTF-8.


def _decoded(key: bytes) -> str:
    return key.decode(errors="surrogatepass")
