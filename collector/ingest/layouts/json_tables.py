"""Reads the objects in a JSON or JSON lines file. Numbers stay as they were written."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from collector.ingest.items import Problem
from collector.ingest.layouts.folder import Folder
from collector.ingest.layouts.headings import Heading
from collector.ingest.layouts.rows import COLUMNS, Row
from qc.files import InputError
from qc.files.sheets import MAX_BYTES, Positions, locate_columns, refuse_ambiguity
from qc.files.text import decode

LocatedObject = tuple[str, dict[str, Any]]  # Where an object is, and the object.


def read_objects(folder: Folder, name: str) -> Iterator[LocatedObject | Problem]:
    """Return the file's objects, streamed if it is large or has one on each line."""
    starts = [line.lstrip()[:1] for line in folder.first_lines(name, 2)]
    is_large = folder.path(name).stat().st_size > MAX_BYTES
    if is_large or starts == ["{", "{"] or (starts[:1] != ["["] and not name.endswith(".json")):
        return read_lines(folder, name)
    try:
        return _objects_in_document(name, _loads(decode(name, folder.data(name))))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from None


def read_lines(folder: Folder, name: str) -> Iterator[LocatedObject | Problem]:
    """Yield the object on each line. This also streams a list such as a release's metadata.json."""
    for where, line in folder.lines(name):
        if line.strip() not in ("[", "]"):
            try:
                yield _object_or_problem(where, _loads(line.rstrip().removesuffix(",")))
            except (ValueError, RecursionError) as error:
                yield Problem(where, f"it is not valid JSON: {getattr(error, 'msg', error)}")


class Table:
    """Turns the objects of one file into Rows. They need not all have the same keys."""

    def __init__(self, folder: Folder, name: str) -> None:
        self._folder, self._name = folder, name
        self._headings: dict[tuple[str, ...], tuple[Heading, Positions]] = {}

    def rows(self, where: str, entry: dict[str, Any]) -> Iterator[Row | Problem]:
        """Yield an object's Row or its Problem, after any notes on keys that are new."""
        flat = _flattened(entry)
        keys, values = tuple(flat), list(flat.values())
        if keys not in self._headings:
            positions = locate_columns(keys, COLUMNS) or {}
            refuse_ambiguity(self._name, keys, COLUMNS, positions)
            heading = Heading(self._folder, self._name, keys, positions)
            if positions:
                yield from (*(() if self._headings else heading.doubts()), *heading.unread())
            self._headings[keys] = heading, positions
        heading, positions = self._headings[keys]
        known = {key: values[at[0]] for key, at in positions.items()}
        if known.get("file") is None:
            yield Problem(where, "it names no audio file")
        elif odd := [key for key, value in known.items() if not isinstance(value, str | None)]:
            yield Problem(where, f"its {odd[0]} is neither text nor a number")
        else:
            yield from heading.rows(where, [it if isinstance(it, str) else "" for it in values])


def _flattened(entry: Any) -> dict[str, Any]:
    """Return an object in which a nested {"speaker": {"id": ...}} is a speaker_id."""
    flat: dict[str, Any] = {}
    for key, value in entry.items() if isinstance(entry, dict) else ():
        if isinstance(value, dict) and key.lower() in ("audio", "speaker"):
            flat |= {f"{key}_{inner}": each for inner, each in value.items()}
        else:
            flat[key] = value
    return flat


def _names_audio(entry: Any) -> bool:
    return bool(locate_columns(list(_flattened(entry)), COLUMNS))


def _objects_in_document(name: str, whole: Any) -> Iterator[LocatedObject | Problem]:
    """Return the objects of a list, of a list within an object, or of a mapping by file or id."""
    if isinstance(whole, dict):
        lists = [v for v in whole.values() if isinstance(v, list) and v and _names_audio(v[0])]
        if len(lists) > 1:
            raise InputError(f"{name} has several lists of recordings. Give each its own file.")
        if lists or _names_audio(whole):
            whole = lists[0] if lists else [whole]
        else:  # Keyed by file or id.
            whole = [_keyed(key, value) for key, value in whole.items()]
    if not isinstance(whole, list):
        raise InputError(f"{name} needs a list with an object for each recording.")
    return (
        _object_or_problem(f"{name}, entry {number}", each) for number, each in enumerate(whole, 1)
    )


def _keyed(key: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {"id": key} | value
    return {"file": key, "text": value}


def _object_or_problem(where: str, value: Any) -> LocatedObject | Problem:
    return (where, value) if isinstance(value, dict) else Problem(where, "it is not an object")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, refusing a key that is given two different values."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise ValueError(f'"{key}" is given twice')
    return found


_loads = partial(
    json.loads,
    parse_int=str,
    parse_float=str,
    parse_constant={"Infinity": "Infinity", "-Infinity": "-Infinity"}.get,  # NaN is an empty cell.
    object_pairs_hook=_without_repeats,
)
