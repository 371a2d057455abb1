"""Writes Parquet shards with the audio inside, and a dataset card for the Hugging Face hub."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import yaml
from django.utils.text import slugify

from collector.corpus import licences
from collector.releases.clips import Clip
from collector.releases.layouts.huggingface import INSTALL, SPLIT_NAMES
from collector.releases.models import Release
from collector.releases.packing import Entry, Tables, file_entry, wav_entry
from collector.releases.snapshot import Snapshot
from qc.speech.languages import primary

LABEL = "Hugging Face hub: Parquet with a dataset card"
USE = (
    "Load it with `datasets.load_dataset(FOLDER, LANGUAGE_CODE)`; dev is `validation`. "
    f"{INSTALL} Each row of `data/LANGUAGE_CODE/SPLIT-N.parquet` holds its WAV file."
)
SHARD_BYTES = 400_000_000
BUFFER_BYTES = 8_000_000  # Of all shards together.
GROUP_ROWS = 100  # The hub's viewer reads a whole group to show one row.
CLIP_BYTES = 1_000_000_000  # A page of Parquet holds under 2 GiB.
# Only a measure can be null.
TYPES = {str: "string", bool: "bool", int: "int64", float: "float64", type(None): "float64"}
HUB_LICENCES = (
    *(f"cc-by{terms}-4.0" for terms in ("", "-sa", "-nc", "-nd", "-nc-sa", "-nc-nd")),
    *(f"cc-by{terms}-3.0" for terms in ("", "-sa", "-nc", "-nc-sa", "-nc-nd")),
    *("cc0-1.0", "apache-2.0", "mit", "odc-by", "odbl", "cdla-permissive-2.0"),
)


class Shards(ExitStack):
    """The shards of one language's split. The last one grows on disk until it is taken."""

    def __init__(self, stem: str) -> None:
        super().__init__()
        self.stem, self.buffered, self.written = stem, 0, 0
        self.rows: list[dict[str, Any]] = []
        self._writer: Any = None
        self._taken = 0

    def add(self, clip: Clip) -> None:
        wav = wav_entry(f"{clip.id}.wav", clip, CLIP_BYTES)
        self.rows.append({"audio": {"bytes": b"".join(wav.blocks), "path": wav.name}} | clip.row())
        self.buffered += wav.size

    def flush(self) -> None:
        """Write the buffered rows as one row group."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        if not self._writer:
            self._file = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            # Audio hardly compresses, never repeats, and has no useful least or greatest value.
            plain = {"compression": "none", "use_dictionary": False, "write_statistics": False}
            self._writer = self.enter_context(
                pq.ParquetWriter(self._file, _schema(self.rows[0]), **plain)
            )
        self._writer.write_table(pa.Table.from_pylist(self.rows, self._writer.schema))
        self.rows, self.buffered, self.written = [], 0, self.written + self.buffered

    def take(self) -> Iterator[Entry]:
        """Finish the last shard and yield it, unless it has no rows."""
        if self.rows:
            self.flush()
        if self._writer:
            self._writer.close()
            yield file_entry(f"{self.stem}-{self._taken:05d}.parquet", self._file)
            self.close()
            self._writer, self.written, self._taken = None, 0, self._taken + 1


def write(snapshot: Snapshot, tables: Tables) -> Iterator[Entry]:
    shards: dict[tuple[str, str], Shards] = {}
    for clip in snapshot.clips(tables):
        language, split = key = clip.language, SPLIT_NAMES[clip.split]
        if key not in shards:
            shards[key] = tables.enter_context(Shards(f"data/{language}/{split}"))
        (own := shards[key]).add(clip)
        if own.written + own.buffered >= SHARD_BYTES:
            yield from own.take()
        elif len(own.rows) >= GROUP_ROWS:
            own.flush()
        while sum(each.buffered for each in shards.values()) > BUFFER_BYTES:
            max(shards.values(), key=lambda each: each.buffered).flush()
    for each in shards.values():
        yield from each.take()
    snapshot.front_matter = _card(snapshot.release, sorted(snapshot.languages), shards)


def _schema(row: dict[str, Any]) -> Any:
    """Return the columns' types, with the note from which `datasets` knows its audio."""
    import pyarrow as pa

    types = {name: TYPES[type(value)] for name, value in row.items() if name != "audio"}
    features = {"audio": {"_type": "Audio"}} | {
        name: {"dtype": kind, "_type": "Value"} for name, kind in types.items()
    }
    audio = pa.struct({"bytes": pa.binary(), "path": pa.string()})
    note = {"huggingface": json.dumps({"info": {"features": features}})}
    return pa.schema([("audio", audio), *types.items()], note)


def _card(release: Release, languages: list[str], shards: dict[tuple[str, str], Shards]) -> str:
    """Return the YAML that opens a dataset card, with a configuration for each language."""
    configs = [
        {
            "config_name": language,
            "data_files": [
                {"split": split, "path": f"{shards[language, split].stem}-*.parquet"}
                for split in SPLIT_NAMES.values()
                if (language, split) in shards
            ],
        }
        for language in sorted({language for language, _split in shards})
    ]
    known = [name for name in HUB_LICENCES if licences.same(name, release.licence)]
    card = {
        "pretty_name": release.name,
        "license": known[0] if known else "other",
        "license_name": "" if known else slugify(release.licence.replace("_", " ")),
        "language": sorted(set(map(primary, languages))),
        "language_bcp47": [code for code in languages if code != primary(code)],
        "task_categories": ["automatic-speech-recognition"],
        "configs": configs,
    }
    given = {key: value for key, value in card.items() if value}
    return f"---\n{yaml.safe_dump(given, allow_unicode=True, sort_keys=False)}---\n\n"
