"""Reads the objects in a JSON or JSON lines file. Numbers stay as they were written."""

import json
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from collector.ingest.items import Problem
from collector.ingest.layouts.folder import Folder
from collector.ingest.layouts.rows import COLUMNS
from qc.files import InputError
from qc.files.sheets import MAX_BYTES, Positions, locate_columns, refuse_ambiguity
from qc.files.text import decode

LocatedObject = tuple[str, dict[str, Any]]  # Where an object is, and the object.


def read_objects(folder: Folder, name: str) -> Iterator[LocatedObject | Problem]:
    """Return the file's objects, streamed if it is large or has one on each line."""
    starts = [line.lstrip()[:1] for _where, line in islice(folder.lines(name), 2)]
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


def cells_of(name: str, entry: Any) -> dict[str, Any]:
    """Return an object's values by the keys of COLUMNS, or nothing if it names no audio.

    A nested {"speaker": {"id": ...}} counts as speaker_id.
    """
    flat: dict[str, Any] = {}
    for key, value in entry.items() if isinstance(entry, dict) else ():
        if isinstance(value, dict) and key.lower() in ("audio", "speaker"):
            flat |= {f"{key}_{inner}": each for inner, each in value.items()}
        else:
            flat[key] = value
    values = list(flat.values())
    return {key: values[at[0]] for key, at in _positions(name, tuple(flat)).items()}


@lru_cache(64)
def _positions(name: str, keys: tuple[str, ...]) -> Positions:
    positions = locate_columns(keys, COLUMNS) or {}
    refuse_ambiguity(name, keys, COLUMNS, positions)
    return positions


def _objects_in_document(name: str, whole: Any) -> Iterator[LocatedObject | Problem]:
    """Return the objects of a list, of a list within an object, or of a mapping by file or id."""
    if isinstance(whole, dict):
        lists = [v for v in whole.values() if isinstance(v, list) and v and cells_of(name, v[0])]
        if len(lists) > 1:
            raise InputError(f"{name} has several lists of recordings. Give each its own file.")
        if lists or cells_of(name, whole):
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
