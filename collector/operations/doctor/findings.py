"""Defines what a check finds: its level, a sentence and a fix."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["ok", "warning", "fault"]
    text: str
    fix: str = ""


def ok(text: str) -> Finding:
    return Finding("ok", text)


def warning(text: str, fix: str) -> Finding:
    return Finding("warning", text, fix)


def fault(text: str, fix: str) -> Finding:
    return Finding("fault", text, fix)


def first_line(error: BaseException) -> str:
    """Return the first line of an error's text with no full stop, or else its type's name."""
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return text.strip().partition("\n")[0].rstrip(".") or type(error).__name__
