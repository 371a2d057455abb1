"""Reads and writes a campaign's settings as TOML."""

import re
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any

import tomlkit

from collector.core.refusals import Refusal, TooLarge
from qc.files import InputError
from qc.files.text import decode, one_line

MAX_BYTES = 4_000_000
ONE_TO_A_LINE = ("quotas", "choices")


def read(path: Path) -> dict[str, Any]:
    """Return a file's settings, or refuse it with the line at fault."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise TooLarge("too_large", f"{path.name} is over {MAX_BYTES // 10**6} MB.")
    try:
        text = decode(path.name, data)
        return tomllib.loads(text)
    except InputError as error:
        raise Refusal("unreadable", str(error)) from None
    except RecursionError:
        raise Refusal("unreadable", f"{path.name} is nested too deeply.") from None
    except ValueError as error:
        cause = f"{path.name} is not TOML: {error}."
        if place := re.search(r"at line (\d+)", str(error)):
            line = text.split("\n")[int(place[1]) - 1]
            cause += f"\n  {one_line(line)[:100]}{_advice(line)}"
        raise Refusal("unreadable", cause) from None


def written(settings: dict[str, Any]) -> str:
    return tomlkit.dumps(_as_toml(settings))


def _advice(line: str) -> str:
    if re.search("[=\\[,]\\s*[\u2018-\u201f]", line):
        return '\nUse straight quotes, as in "text". A word processor curls them.'
    if "\\" in line:
        return "\nWrite paths with /, since \\ starts an escape."
    return "\nWrite numbers with no commas, as in 1500.5." if re.search(r"\d,\d", line) else ""


def _as_toml(value: Any, key: str = "") -> Any:
    """Choose how each value is laid out."""
    if isinstance(value, dict):
        return {name: _as_toml(each, name) for name, each in value.items()}
    if isinstance(value, list) and key in ONE_TO_A_LINE and value:
        rows = tomlkit.array()
        rows.extend(value)
        return rows.multiline(True)
    if isinstance(value, list):
        return list(map(_as_toml, value))
    if isinstance(value, Decimal):
        return float(value) if value % 1 else int(value)
    # Between triple quotes, a first line break is dropped and CRLF is read as LF.
    if isinstance(value, str) and "\n" in value and "\r" not in value and value[0] != "\n":
        return tomlkit.string(value, multiline=True)
    return value
