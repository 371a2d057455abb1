"""Writes Lhotse's recording and supervision manifests."""

from collections.abc import Iterator

from collector.corpus import texts
from collector.releases.packing import Entry, Tables, wav_entry
from collector.releases.snapshot import Snapshot

LABEL = "Lhotse, k2 or icefall: manifests"
USE = (
    "From this folder, give `lhotse.load_manifest` `recordings_SPLIT.jsonl.gz` and "
    "`supervisions_SPLIT.jsonl.gz`."
)


def write(snapshot: Snapshot, tables: Tables) -> Iterator[Entry]:
    for clip in snapshot.clips(tables):
        name = f"audio/{clip.speaker}/{clip.id}.wav"
        yield wav_entry(name, clip)
        recording = {
            "id": clip.id,
            "sources": [{"type": "file", "channels": [0], "source": snapshot.root + name}],
            "sampling_rate": clip.rate,
            "num_samples": clip.frames,
            "duration": clip.duration_s,
            "channel_ids": [0],
        }
        own = {"id", "text", "speaker", "duration_s", "language"}
        supervision = {
            "id": clip.id,
            "recording_id": clip.id,
            "start": 0.0,
            "duration": clip.duration_s,
            "channel": 0,
            "text": None if clip.text_state == texts.NONE else clip.text,
            "language": clip.language,
            "speaker": clip.speaker,
            "gender": clip.profile["gender"],
            "custom": {key: value for key, value in clip.row().items() if key not in own},
        }
        tables.json_line(f"recordings_{clip.split}.jsonl.gz", recording)
        tables.json_line(f"supervisions_{clip.split}.jsonl.gz", supervision)
