"""Writes NVIDIA NeMo's manifests, in JSON lines."""

from collections.abc import Iterator

from collector.releases.packing import Entry, Tables, wav_entry
from collector.releases.snapshot import Snapshot

LABEL = "NVIDIA NeMo: manifests"
USE = "Give NeMo `train_manifest.json`, `dev_manifest.json` and `test_manifest.json`."


def write(snapshot: Snapshot, tables: Tables) -> Iterator[Entry]:
    for clip in snapshot.clips(tables):
        name = f"audio/{clip.speaker}/{clip.id}.wav"
        yield wav_entry(name, clip)
        row = {
            "audio_filepath": snapshot.root + name,
            "duration": clip.duration_s,
            "lang": clip.language,
        }
        tables.json_line(f"{clip.split}_manifest.json", row | clip.row())
