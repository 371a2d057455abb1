"""The objects in a JSON or JSON lines file. Numbers stay as they were written."""

import json
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from collector.ingest.items import Problem
from collector.ingest.layouts.folder import Folder
from collector.ingest.layouts.rows import COLUMNS
from qc.files import InputError
from qc.files.sheets import MAX_BYTES, Positions, locate, refuse_ambiguity
from qc.files.text import decode

Found = tuple[str, dict[str, Any]]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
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


def objects(folder: Folder, name: str) -> Iterator[Found | Problem]:
    starts = [line.lstrip()[:1] for _where, line in islice(folder.lines(name), 2)]
    is_large = folder.path(name).stat().st_size > MAX_BYTES
    if is_large or starts == ["{", "{"] or (starts[:1] != ["["] and not name.endswith(".json")):
        return by_line(folder, name)
    try:
        return _entries(name, _loads(decode(name, folder.data(name))))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from None


def by_line(folder: Folder, name: str) -> Iterator[Found | Problem]:
    """A list with an object on each line, as a release's metadata.json, streams too."""
    for where, line in folder.lines(name):
        if line.strip() not in ("[", "]"):
            try:
                yield _entry(where, _loads(line.rstrip().removesuffix(",")))
            except (ValueError, RecursionError) as error:
                yield Problem(where, f"it is not valid JSON: {getattr(error, 'msg', error)}")


def _entries(name: str, whole: Any) -> Iterator[Found | Problem]:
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
    return (_entry(f"{name}, entry {number}", each) for number, each in enumerate(whole, 1))


def _keyed(key: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {"id": key} | value
    return {"file": key, "text": value}


def _entry(where: str, value: Any) -> Found | Problem:
    return (where, value) if isinstance(value, dict) else Problem(where, "it is not an object")


def cells_of(name: str, entry: Any) -> dict[str, Any]:
    """By the keys of COLUMNS; empty if it names no audio. {"speaker": {"id"}} is speaker_id."""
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
    positions = locate(keys, COLUMNS) or {}
    refuse_ambiguity(name, keys, COLUMNS, positions)
    return positions
