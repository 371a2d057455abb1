"""Writes log lines that say what broke and where, and never whose data it was.

An error's text, a request's path and a library's arguments can hold anything that a person sent.
So nothing is searched for and blanked: only what is known to be safe is written.
"""

import logging
import os
import sqlite3
import threading
import traceback
from collections.abc import Iterator
from typing import Any

from django import db
from django.core.exceptions import ImproperlyConfigured

from collector.core.refusals import Outage
from qc.weights import ModelUnavailable

OURS = ("collector", "accounts", "qc", "stimuli", "__main__")
# Their text is about code or settings.
SAFE_TO_QUOTE = (
    *(AttributeError, ImportError, NameError, ZeroDivisionError),
    *(ImproperlyConfigured, ModelUnavailable, Outage),
)
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
WITHHELD = "…"


class ImpersonalFormatter(logging.Formatter):
    """A log formatter that writes only what is known to be safe."""

    def format(self, record: logging.LogRecord) -> str:
        head = f"{self.formatTime(record)} {record.levelname} {record.name}: {_message(record)}"
        return head + "".join(_traceback(record.exc_info[1] if record.exc_info else None))


def log_thread_crash(crash: threading.ExceptHookArgs) -> None:
    """Log a thread's uncaught error, which Python would otherwise print in full."""
    if not isinstance(crash.exc_value, SystemExit):
        logging.getLogger(__name__).error("A thread stopped.", exc_info=crash.exc_value)


def method_and_route(request: Any) -> tuple[str, str]:
    """Return a request's method and URL pattern, with no ids or one-time keys filled in."""
    method = request.method if request.method in METHODS else "other"
    return method, f"/{request.resolver_match.route}" if request.resolver_match else "other"


def _message(record: logging.LogRecord) -> str:
    """Format a record's message, withholding the arguments of other people's loggers."""
    request = getattr(record, "request", None)
    if hasattr(request, "resolver_match"):
        return " ".join([str(getattr(record, "status_code", "")), *method_and_route(request)])
    ours = record.name.partition(".")[0] in OURS
    if record.exc_info and not ours:  # Waitress, for one, has already put the path in the text.
        return f"Error in {record.module}.{record.funcName}"

    def safe(value: object) -> object:
        if isinstance(value, BaseException):
            return _describe(value)
        return value if ours or isinstance(value, int | float) else WITHHELD

    text = _describe(record.msg) if isinstance(record.msg, BaseException) else str(record.msg)
    try:
        if isinstance(record.args, tuple):
            return text % tuple(map(safe, record.args)) if record.args else text
        return text % {key: safe(value) for key, value in (record.args or {}).items()}
    except (TypeError, ValueError, KeyError):  # Else logging would print the arguments raw.
        return text


def _traceback(error: BaseException | None) -> Iterator[str]:
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    for position, link in enumerate(reversed(chain)):
        yield "\nWhich led to:\n" if position else "\nTraceback (most recent call last):\n"
        yield from traceback.format_tb(link.__traceback__)
        yield _describe(link)


def _describe(error: BaseException) -> str:
    """Return an error's type, with its detail only where that cannot hold a person's data."""
    kind, detail = type(error).__name__, ""
    if isinstance(error, SAFE_TO_QUOTE):
        detail = str(error)
    elif isinstance(error, db.Error):
        detail = _database_detail(error)
    elif isinstance(error, OSError) and isinstance(error.errno, int):
        # The bucket's errors carry their cause here. The file's name is left out.
        detail = error.strerror if type(error) is OSError else os.strerror(error.errno)  # type: ignore[assignment]
    return f"{kind}: {detail}" if detail else kind


def _database_detail(error: db.Error) -> str:
    cause: Any = error.__cause__
    if isinstance(cause, sqlite3.Error):
        return getattr(cause, "sqlite_errorname", "")
    if getattr(cause, "sqlstate", None):  # PostgreSQL's own words quote the row.
        names = (type(cause).__name__, cause.diag.table_name, cause.diag.constraint_name)
        return " ".join(filter(None, names))
    # The server never answered, so this is about the connection.
    return str(error).partition("\n")[0] if isinstance(error, db.OperationalError) else ""
