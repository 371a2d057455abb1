"""Writes an AudioFolder for Hugging Face's `datasets`."""

from collections.abc import Iterator

from collector.releases.packing import Entry, Tables, wav_entry
from collector.releases.sentence_splits import EXTRA
from collector.releases.snapshot import Snapshot

LABEL = "Hugging Face datasets: an audio folder"
INSTALL = "From `datasets` 4.0, install `datasets[audio]`, which needs PyTorch and FFmpeg."
# `datasets` refuses a folder in which a column is all null in only some of the splits.
UNMEASURED = -99.0
USE = (
    'Load it with `datasets.load_dataset("audiofolder", data_dir=FOLDER)`; dev is `validation`. '
    f"{INSTALL} What was not measured reads {UNMEASURED:g}."
)
SPLIT_NAMES = {"train": "train", "dev": "validation", "test": "test", EXTRA: EXTRA}


def write(snapshot: Snapshot, tables: Tables) -> Iterator[Entry]:
    for clip in snapshot.clips(tables):
        folder = SPLIT_NAMES[clip.split]
        name = f"{clip.speaker}/{clip.id}.wav"
        yield wav_entry(f"{folder}/{name}", clip)
        row = {key: UNMEASURED if value is None else value for key, value in clip.row().items()}
        tables.json_line(f"{folder}/metadata.jsonl", {"file_name": name} | row)
