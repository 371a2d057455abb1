"""Reads Parquet shards as the Hugging Face hub ships them, with an audio file in each row.

A shard is streamed, so memory depends only on the size of its row groups.
"""

import hashlib
import json
import posixpath
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from collector.ingest.items import Embedded, Item, Problem
from collector.ingest.layouts.channels import channel_name
from collector.ingest.layouts.folder import Folder
from collector.ingest.layouts.headings import Heading
from collector.ingest.layouts.rows import COLUMNS, Reader, Row, language_in, split_in
from collector.ingest.scratch import DiskList
from qc.files import InputError
from qc.files.sheets import locate_columns, refuse_ambiguity

BATCH, BUFFER_BYTES = 8, 1 << 20
# Beside embedded audio, an id may be a sentence's, and times are those of a longer recording.
_PLACES = ("file", "id", "start", "end", "duration")
_BESIDE_AUDIO = [it for it in COLUMNS if it.key.removesuffix("_ms") not in _PLACES]


class Record(NamedTuple):
    """One row of a shard."""

    where: str
    cells: dict[str, str]  # By heading, without the audio.
    path: str  # The name that the audio has, if any.
    embedded: Embedded | None


def reader(folder: Folder) -> Reader:
    if not (names := list(folder.named("*.parquet"))):
        raise InputError(f"{folder.root} holds no Parquet file.")
    found, headers = DiskList[Row | Problem](), set[tuple[str, ...]]()
    for name in names:
        try:
            for row in _rows(folder, name, headers):
                found.append(row)
        except InputError as error:
            found.append(Problem(name, str(error)))
    return partial(iter, found)


def lists_audio(folder: Folder, name: str) -> bool:
    with suppress(InputError), _opened(folder.path(name)) as shard:
        return bool(_audio_columns(shard) or locate_columns(shard.schema_arrow.names, COLUMNS))
    return False


def records(folder: Folder, name: str) -> Iterator[Record]:
    """Yield a shard's rows, with every value as text. Raises InputError."""
    folder.mark_read(name)
    with _opened(folder.path(name)) as shard:
        column, *more = _audio_columns(shard) or [""]
        if more:
            raise InputError(f'Its columns "{column}" and "{more[0]}" both hold audio. Keep one.')
        labels, groups = _class_labels(shard), range(shard.num_row_groups)
        for number, row in enumerate(it for group in groups for it in _read(shard, group)):
            data, path = _audio(row.pop(column, None))
            cells = {key: _text(value, labels.get(key)) for key, value in row.items()}
            embedded = Embedded(column, number, len(data), data) if data else None
            yield Record(f"{name}, row {number + 1}", cells, path, embedded)


class Loader:
    """Gives items their embedded audio. It is fast for items that come in their rows' order."""

    def __init__(self) -> None:
        self._path: Path | None = None
        self._ahead = range(0)  # The rows that `_rest` has yet to yield.
        self._rest: Iterator[bytes] = iter(())

    def loaded(self, item: Item) -> Item:
        if not (cell := item.embedded):
            return item
        if item.path != self._path or cell.row not in self._ahead:
            self._open(item.path, cell)
        data = next(islice(self._rest, cell.row - self._ahead.start, None), b"")
        self._ahead = range(cell.row + 1, self._ahead.stop)
        return replace(item, embedded=replace(cell, data=data))

    def _open(self, path: Path, cell: Embedded) -> None:
        """Begin the row group that holds the cell."""

        def audio_of(group: int) -> Iterator[bytes]:
            with _opened(path) as shard:
                yield from (_audio(it[cell.column])[0] for it in _read(shard, group, [cell.column]))

        with _opened(path) as shard:
            sizes = [shard.metadata.row_group(it).num_rows for it in range(shard.num_row_groups)]
        for group, (start, end) in enumerate(pairwise(accumulate(sizes, initial=0))):
            if start <= cell.row < end:
                self._path, self._ahead, self._rest = path, range(start, end), audio_of(group)
                return
        raise InputError(f"{path.name} has changed while it was read.")


def _rows(folder: Folder, name: str, headers: set[tuple[str, ...]]) -> Iterator[Row | Problem]:
    """Yield a shard's rows. Doubts about a header are raised once, and it joins `headers`."""
    split = split_in(posixpath.basename(name)) or split_in(name)
    language, heading = language_in(f"{folder.root.name}/{name}"), None
    for where, cells, path, embedded in records(folder, name):
        if heading is None:
            heading = _heading(folder, name, list(cells), has_audio=bool(path or embedded))
            yield from (*(() if tuple(cells) in headers else heading.doubts()), *heading.unread())
            headers.add(tuple(cells))
        for row in heading.rows(where, list(cells.values())):
            if isinstance(row, Row):
                row.cells |= {
                    "split": row["split"] or split,
                    "language": row["language"] or language,
                }
                row.is_keyed_by_file = not embedded
                if embedded:
                    # Names repeat and rows move between shards, so only the bytes tell a recording.
                    digest = hashlib.sha256(embedded.data).hexdigest()[:16]
                    own = posixpath.basename(path.replace("\\", "/"))
                    row.cells |= {"file": name, "id": f"{digest}/{own}" if own else digest}
                    row.embedded = replace(embedded, data=b"")
                    if channel_name(row["channel"]):  # Of the recording that it was cut from.
                        row.cells["channel"] = ""
                elif path:
                    row.cells["file"] = path
            yield row


def _heading(folder: Folder, name: str, header: list[str], *, has_audio: bool) -> Heading:
    columns = _BESIDE_AUDIO if has_audio else COLUMNS
    positions = locate_columns(header, columns) or {}
    if not (has_audio or positions):
        raise InputError('It has no column of audio files, and none headed "file".')
    refuse_ambiguity(name, header, columns, positions)
    return Heading(folder, name, header, positions)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        with path.open("rb") as file:
            yield ParquetFile(file, buffer_size=BUFFER_BYTES, pre_buffer=False)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{path.name} is not a whole Parquet file: {error}") from None


def _read(
    shard: Any, group: int, columns: Collection[str] | None = None
) -> Iterator[dict[str, Any]]:
    for batch in shard.iter_batches(BATCH, [group], columns, use_threads=False):
        yield from batch.to_pylist()


def _audio_columns(shard: Any) -> list[str]:
    """Return the columns that hold files. Pictures are stored alike, so names decide a tie."""
    from pyarrow import types

    found = [
        it.name
        for it in shard.schema_arrow
        if types.is_binary(it.type)
        or types.is_large_binary(it.type)
        or (types.is_struct(it.type) and it.type.get_field_index("bytes") >= 0)
        if _features(shard).get(it.name, {}).get("_type") != "Image"
    ]
    return [it for it in found if it.lower() in ("audio", "audio_filepath")] or found


def _features(shard: Any) -> dict[str, dict[str, Any]]:
    """Return what `datasets` noted about each column."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        noted = json.loads(shard.schema_arrow.metadata[b"huggingface"])["info"]["features"]
        return {key: it for key, it in noted.items() if isinstance(it, dict)}
    return {}


def _class_labels(shard: Any) -> dict[str, dict[int, str]]:
    """Return the names of the numbers in each column that stores a choice as a number."""
    features = _features(shard).items()
    return {key: dict(enumerate(it["names"])) for key, it in features if it.get("names")}


def _audio(value: Any) -> tuple[bytes, str]:
    if isinstance(value, dict):
        return value["bytes"] or b"", value.get("path") or ""
    return value or b"", ""


def _text(value: Any, labels: dict[int, str] | None) -> str:
    if labels and isinstance(value, int):
        return labels.get(value, "")
    if isinstance(value, list):
        return " ".join(_text(each, None) for each in value if not isinstance(each, float))
    if isinstance(value, float) and value.is_integer():  # As pandas keeps ids among empty cells.
        return str(int(value))
    return "" if value is None or value != value or isinstance(value, bytes | dict) else str(value)
