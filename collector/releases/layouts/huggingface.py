"""Writes an AudioFolder for Hugging Face's `datasets`."""

from collections.abc import Iterator

from collector.releases.packing import Entry, Tables, wav_entry
from collector.releases.snapshot import Snapshot

LABEL = "Hugging Face datasets: an audio folder"
USE = 'Load it with `datasets.load_dataset("audiofolder", data_dir=FOLDER)`; dev is `validation`.'


def write(snapshot: Snapshot, tables: Tables) -> Iterator[Entry]:
    for clip in snapshot.clips(tables):
        folder = "validation" if clip.split == "dev" else clip.split
        name = f"{clip.speaker}/{clip.id}.wav"
        yield wav_entry(f"{folder}/{name}", clip)
        tables.json_line(f"{folder}/metadata.jsonl", {"file_name": name} | clip.row())
