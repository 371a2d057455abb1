"""Writes who spoke when, with no text and no audio, like Lipi-Ghor's raw diarization."""

from collections.abc import Iterator
from typing import Any

from collector.releases.clips import Clip
from collector.releases.packing import Entry, Tables, text_entry
from collector.releases.snapshot import Snapshot

LABEL = "Who spoke when (RTTM), with no audio or text"
USE = (
    "It has turns alone, with no text and no audio: one file under `rttm/` for each line of "
    "`clips.jsonl`, and all of them in `turns.tsv`. Labels are local to a recording."
)
TEXT_FIELDS = ("text", "standard_text", "text_state")


def write(snapshot: Snapshot, tables: Tables) -> Iterator[Entry]:
    tables.line("turns.tsv", "clip\tstart_s\tend_s\tlabel")
    for clip in snapshot.every_clip(with_audio=False):
        turns = clip.within("turns")
        yield rttm_entry(clip, turns)
        row = {key: value for key, value in clip.row().items() if key not in TEXT_FIELDS}
        tables.json_line("clips.jsonl", row)
        for start, end, label in turns:
            tables.line("turns.tsv", f"{clip.id}\t{start:.3f}\t{end:.3f}\t{label}")
    snapshot.texts.clear()


def rttm_entry(clip: Clip, turns: list[list[Any]]) -> Entry:
    lines = (
        f"SPEAKER {clip.id} 1 {start:.3f} {end - start:.3f} <NA> <NA> {label} <NA> <NA>\n"
        for start, end, label in turns
    )
    return text_entry(f"rttm/{clip.id}.rttm", "".join(lines))
