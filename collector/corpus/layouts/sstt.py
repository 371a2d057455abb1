"""Speaker, speech, transcript and timestamps, as Lipi-Ghor ships, with RTTM."""

from collections.abc import Iterator
from typing import Any

from collector.corpus import texts
from collector.corpus.entries import Entry, Tables, as_json, text_entry, wav_entry
from collector.corpus.snapshot import Clip, Snapshot
from qc.speech.attribution import Turns

USE = (
    "Each file under `audio/` has its timed text under `sstt/` and its turns under `rttm/`; "
    "`clips.jsonl` lists them. Turns are a machine's unless the text is verified, and their "
    "labels are local to a recording."
)


def write(snapshot: Snapshot, tables: Tables) -> Iterator[Entry]:
    for clip in snapshot.clips():
        name = f"audio/{clip.id}.wav"
        yield wav_entry(name, clip)
        # Where nobody listened for other voices, all the speech is taken to be the speaker's.
        undivided = [[start, end, clip.speaker] for start, end in clip.content["speech"]]
        turns = clip.within(clip.content["turns"] or undivided)
        row = {"file": name} | clip.row()
        tables.json_line("clips.jsonl", row)
        segments = _segments(clip, turns)
        yield text_entry(f"sstt/{clip.id}.json", as_json(row | {"segments": segments}) + "\n")
        rttm = (
            f"SPEAKER {clip.id} 1 {start:.3f} {end - start:.3f} <NA> <NA> {label} <NA> <NA>\n"
            for start, end, label in turns
        )
        yield text_entry(f"rttm/{clip.id}.rttm", "".join(rttm))


def _segments(clip: Clip, turns: list[list[Any]]) -> list[dict[str, Any]]:
    if clip.text_state == texts.NONE:
        spans = [(label, start, end, "") for start, end, label in turns]
    else:
        pieces = [piece for piece in clip.within(clip.content["pieces"]) if piece[2].strip()]
        voices = Turns(turns)
        spans = [
            (label[0] if label else voices.main_voice(start, end) or clip.speaker, start, end, text)
            for start, end, text, *label in pieces or [[0.0, clip.duration_s, clip.text]]
        ]
    return [
        {"speaker": label, "start": start, "end": end, "text": text, "text_state": clip.text_state}
        for label, start, end, text in spans
    ]
