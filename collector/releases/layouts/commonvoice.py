"""Writes Common Voice's layout for spontaneous speech: MP3 files and a TSV for each language."""

import tempfile
from collections.abc import Iterator
from typing import IO

from django.utils.text import slugify

from collector.corpus import texts
from collector.releases.clips import Clip
from collector.releases.content import Unfit
from collector.releases.packing import Entry, Tables, file_entry
from collector.releases.snapshot import Snapshot
from qc.audio.wav import RATE, SAMPLE_BYTES

MP3_FRAME = 576  # Samples in an MP3 frame at this rate.
LABEL = "Common Voice: MP3 files with a TSV"
USE = (
    "Read `ss-corpus-LOCALE.tsv` with quoting off, as Common Voice's own. In it, each run of "
    "white space is one space, and a machine's text has no votes and the tag `machine-draft`. "
    "`clips.jsonl` has each text exactly."
)
GENDERS = {
    "female": "female_feminine",
    "male": "male_masculine",
    "undisclosed": "do_not_wish_to_say",
}
# "fourties" is Common Voice's spelling.
DECADES = (
    "teens",
    "twenties",
    "thirties",
    "fourties",
    "fifties",
    "sixties",
    "seventies",
    "eighties",
    "nineties",
)
AGES = {f"{n}0-{n}9": decade for n, decade in enumerate(DECADES, 1)}


def write(snapshot: Snapshot, tables: Tables) -> Iterator[Entry]:
    begun = set()
    for clip in snapshot.clips(tables):
        locale = slugify(clip.language)
        table = f"ss-corpus-{locale}.tsv"
        name = f"spontaneous-speech-{locale}-{clip.id}.mp3"
        with tempfile.TemporaryFile() as file:
            _encode_mp3(clip, file)
            yield file_entry(f"audios/{name}", file)
        row = _row(clip, name, snapshot.language_names.get(clip.language, clip.language))
        if snapshot.has_standard_text:  # Last, as Common Voice has no such column.
            row["standard_text"] = clip.standard_text
        if table not in begun:
            begun.add(table)
            tables.line(table, "\t".join(row))
        tables.line(table, "\t".join(map(_cell, row.values())))
        tables.json_line("clips.jsonl", {"file": f"audios/{name}"} | clip.row())


def _encode_mp3(clip: Clip, file: IO[bytes]) -> None:
    """Write the clip as an MP3 with no tags, and decode it again to prove its length."""
    # Imported here so that the web server never loads the audio libraries.
    import av

    with av.open(file, "w", format="mp3", options={"id3v2_version": "0"}) as container:
        stream = container.add_stream("mp3", rate=RATE, layout="mono", bit_rate=64_000)
        position = 0
        for block in clip.audio.blocks(clip.first, clip.last):
            frame = av.AudioFrame("s16", "mono", len(block) // SAMPLE_BYTES)
            frame.planes[0].update(block)
            frame.rate, frame.pts = RATE, position
            position += frame.samples
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    file.seek(0)
    with av.open(file, "r", format="mp3") as written:
        decoded = sum(frame.samples for frame in written.decode(audio=0))
    if abs(decoded - clip.frames) > MP3_FRAME:
        raise Unfit(f"the MP3 of {clip.id} lasts {decoded / RATE:g} s, not {clip.duration_s:g} s.")


def _row(clip: Clip, name: str, language: str) -> dict[str, object]:
    tags = [] if clip.text_state == texts.NONE else [clip.text_state.replace(" ", "-")]
    return {
        "client_id": clip.speaker,
        "audio_id": clip.id,
        "audio_file": name,
        "duration_ms": round(clip.duration_s * 1000),
        "prompt_id": clip.fields["stimulus"],
        "prompt": clip.fields["question"],
        "transcription": clip.text,
        "votes": int(clip.text_state == texts.VERIFIED),
        "age": AGES.get(clip.profile["age_band"], ""),
        "gender": GENDERS.get(clip.profile["gender"], ""),
        "accents": "",
        "variant": "",
        "language": language,
        "prompt_upvotes": 0,
        "prompt_reports": 0,
        "is_edited": 0,
        "split": clip.split,
        "char_per_sec": f"{len(clip.text) / clip.duration_s:.2f}" if clip.text else "",
        "quality_tags": "|".join(filter(None, [*tags, clip.fields["flags"]])),
    }


def _cell(value: object) -> str:
    text = " ".join(str(value).split())
    # A reader with quoting left on would swallow rows after an opening quote mark.
    return f" {text}" if text.startswith('"') else text
