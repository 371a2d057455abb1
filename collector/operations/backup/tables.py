"""Streams whole tables out of and into either database, past the ORM.

A table's file is in the text format of PostgreSQL's COPY. SQLite's values are converted to and from
it, a column at a time.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import IO, Any

from django.apps import apps
from django.db import connection
from django.utils.dateparse import parse_duration

NULL = "\\N"
Convert = Callable[[Any], Any]
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\\": "\\"}
_ESCAPE = re.compile(r"\\(.)")
# The least that a restore skips of the numbers that are known outside.
RESTORE_SKIPS = 10_000
ROWS_AT_ONCE, BYTES_AT_ONCE = 500, 256 * 1024
quoted = connection.ops.quote_name


@dataclass
class Table:
    """One table's shape and size, as the manifest records them."""

    name: str
    columns: dict[str, str]  # Django's name for each one's type.
    key: list[str]
    serial: str = ""  # The column that the database numbers.
    last_serial: int = 0  # Not the largest in use: a deleted row's number must never return.
    rows: int = 0

    @property
    def file_name(self) -> str:
        return f"{self.name}.tsv"

    @property
    def signature(self) -> str:
        """The table's name and columns, as INSERT and COPY take them."""
        return f"{quoted(self.name)} ({', '.join(map(quoted, self.columns))})"


def installed() -> list[Table]:
    """Return the table of every installed model."""

    def kind(field: Any) -> str:
        return kind(field.target_field) if field.is_relation else field.get_internal_type()

    models = apps.get_models(include_auto_created=True)
    return [
        Table(
            meta.db_table,
            {str(it.column): kind(it) for it in meta.local_concrete_fields if not it.generated},
            [str(it.column) for it in meta.pk_fields],
            str(meta.auto_field.column) if meta.auto_field else "",
        )
        for meta in (model._meta for model in models)
        if meta.managed and not meta.proxy
    ]


def on_sqlite() -> bool:
    return connection.vendor == "sqlite"


def execute(statement: str, *values: Any) -> list[Any]:
    """Execute one statement, and return its rows."""
    with connection.cursor() as cursor:
        cursor.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else []


def allow_long_work() -> None:
    """Lift PostgreSQL's timeouts for this transaction, and fix how it spells values."""
    if not on_sqlite():
        execute(
            "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"
        )
        execute("SET LOCAL TimeZone = UTC; SET LOCAL DateStyle = ISO; SET LOCAL bytea_output = hex")
        execute("SET LOCAL extra_float_digits = 3; SET LOCAL IntervalStyle = postgres")


@contextmanager
def consistent_read() -> Iterator[None]:
    """Make every read see the same state. Not atomic(), which would take SQLite's write lock."""
    execute("BEGIN DEFERRED" if on_sqlite() else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
    try:
        allow_long_work()
        yield
    finally:
        execute("ROLLBACK")


def dump(table: Table, out: IO[bytes]) -> None:
    """Write a table's rows to `out`, and note their number and the last serial on `table`."""
    with closing(connection.connection.cursor()) as cursor, connection.wrap_database_errors:
        if on_sqlite():
            # The plus signs keep the driver from parsing dates.
            plain = ", ".join(f"+{quoted(name)}" for name in table.columns)
            cursor.execute(f"SELECT {plain} FROM {quoted(table.name)}")
            while rows := cursor.fetchmany(ROWS_AT_ONCE):
                out.write(_to_text(rows, list(table.columns.values())).encode())
                table.rows += len(rows)
        else:
            # In order, as SQLite gives them: scattered keys load into an index far more slowly.
            columns, key = (", ".join(map(quoted, it)) for it in (table.columns, table.key))
            ordered = f"SELECT {columns} FROM {quoted(table.name)} ORDER BY {key}"
            with cursor.copy(f"COPY ({ordered}) TO STDOUT") as copy:
                out.writelines(copy)
            table.rows = cursor.rowcount
    if table.serial:
        table.last_serial = _last_serial(table.name, table.serial)


def load(table: Table, source: IO[bytes]) -> None:
    """Replace a table's rows with those in `source`, and restore its serial."""
    execute(f"DELETE FROM {quoted(table.name)}")  # Whatever a migration put there.
    with closing(connection.connection.cursor()) as cursor, connection.wrap_database_errors:
        insert = f"INSERT INTO {table.signature} VALUES ({', '.join('?' * len(table.columns))})"
        while lines := source.read(BYTES_AT_ONCE) + source.readline():
            if on_sqlite():
                rows = _to_rows(lines.decode(), list(table.columns.values()))
                cursor.executemany(insert, rows)
            else:
                # A COPY for each block: libpq would hold in memory all that the server lags by.
                with cursor.copy(f"COPY {table.signature} FROM STDIN") as copy:
                    copy.write(lines)
    if not on_sqlite():
        execute(f"ANALYZE {quoted(table.name)}")
    if table.last_serial:
        _set_serial(table)


def _last_serial(table: str, column: str) -> int:
    """Return the last number that the database has handed out for a column."""
    if on_sqlite():
        found = execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", table)
    else:
        last = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
        found = execute(last, quoted(table), column)
    [(in_use,)] = execute(f"SELECT max({quoted(column)}) FROM {quoted(table)}")
    return max(found[0][0] or 0, in_use or 0)


def _set_serial(table: Table) -> None:
    if on_sqlite():
        execute("DELETE FROM sqlite_sequence WHERE name = %s", table.name)
        execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", table.name, table.last_serial)
    else:
        setting = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
        execute(setting, quoted(table.name), table.serial, table.last_serial)


def _to_text(rows: Sequence[Sequence[Any]], kinds: Sequence[str]) -> str:
    columns = [
        _convert_column(_converters(kind)[0], [row[at] for row in rows], None, NULL)
        for at, kind in enumerate(kinds)
    ]
    return "\n".join(map("\t".join, zip(*columns, strict=True))) + "\n"


def _to_rows(lines: str, kinds: Sequence[str]) -> Iterable[tuple[Any, ...]]:
    cells = lines[:-1].replace("\n", "\t").split("\t")
    columns = [
        _convert_column(_converters(kind)[1], cells[at :: len(kinds)], NULL, None)
        for at, kind in enumerate(kinds)
    ]
    return zip(*columns, strict=True)


def _convert_column(
    convert: Convert, column: Sequence[Any], null: object, becomes: object
) -> Iterable[Any]:
    """Convert each value, except that `null` turns into `becomes`."""
    if null not in column:
        return map(convert, column)
    return [becomes if value == null else convert(value) for value in column]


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
