"""Writes WAV files and one JSON metadata file, as SPIRE-SIES ships."""

from collections.abc import Iterator

from collector.releases.packing import Entry, Tables, as_json, wav_entry
from collector.releases.snapshot import Snapshot

LABEL = "WAV files with one JSON list, for any tool"
USE = "`metadata.json` is a list with an object for each file under `audio/`."


def write(snapshot: Snapshot, tables: Tables) -> Iterator[Entry]:
    opening = "["
    for clip in snapshot.clips(tables):
        name = f"audio/{clip.speaker}/{clip.id}.wav"
        yield wav_entry(name, clip)
        measured = {
            "quality": clip.fields["quality"],
            "segments": clip.within("segments"),
        }
        row = {"file": name} | clip.row() | measured
        tables.write("metadata.json", f"{opening}\n{as_json(row)}")
        opening = ","
    tables.write("metadata.json", "[]\n" if opening == "[" else "\n]\n")
