"""Writes speaker, speech, transcript and timestamps, as Lipi-Ghor ships, with RTTM."""

from collections.abc import Iterator
from typing import Any

from collector.corpus import texts
from collector.releases.clips import Clip
from collector.releases.layouts.turns import rttm_entry
from collector.releases.packing import Entry, Tables, as_json, text_entry, wav_entry
from collector.releases.snapshot import Snapshot
from qc.speech.attribution import Turns

LABEL = "Timed text and turns (SSTT, RTTM), for long recordings"
USE = (
    "Each clip has its timed text under `sstt/` and its turns under `rttm/`; "
    "`clips.jsonl` lists them, with their `file` if they have audio. Turns are a machine's "
    "unless they were imported or the text is verified, and their labels are local to a recording."
)


def write(snapshot: Snapshot, tables: Tables) -> Iterator[Entry]:
    for clip in snapshot.every_clip():
        name = f"audio/{clip.id}.wav" if clip.sound else ""
        if name:
            yield wav_entry(name, clip)
        turns, row = clip.within("turns"), {"file": name} | clip.row()
        tables.json_line("clips.jsonl", row)
        segments = _segments(clip, turns)
        yield text_entry(f"sstt/{clip.id}.json", as_json(row | {"segments": segments}) + "\n")
        yield rttm_entry(clip, turns)


def _segments(clip: Clip, turns: list[list[Any]]) -> list[dict[str, Any]]:
    """Return the clip's timed text by speaker, or its bare turns if it has no text."""
    standard = [clip.standard_text]
    if clip.text_state == texts.NONE:
        spans = [(label, start, end, "") for start, end, label in turns]
    elif clip.label:
        spans = [(clip.label, 0.0, clip.duration_s, clip.text)]
    else:
        pieces = _with_text(clip.within("pieces"))
        if clip.standard_text and pieces:
            standard = [piece[2] for piece in _with_text(clip.within("standard_pieces"))]
        voices, otherwise = Turns(turns), clip.speaker if clip.has_speaker else ""
        spans = [
            (label[0] if label else voices.main_voice(start, end) or otherwise, start, end, text)
            for start, end, text, *label in pieces or [[0.0, clip.duration_s, clip.text]]
        ]
    segments = [
        {"speaker": label, "start": start, "end": end, "text": text, "text_state": clip.text_state}
        for label, start, end, text in spans
    ]
    if clip.standard_text:
        for segment, text in zip(segments, standard, strict=True):
            segment["standard_text"] = text
    return segments


def _with_text(pieces: list[list[Any]]) -> list[list[Any]]:
    return [piece for piece in pieces if piece[2].strip()]
