"""Writes a Kaldi data directory for each split. Clips come sorted, as Kaldi needs its tables."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from collector.releases.packing import Entry, Tables, wav_entry
from collector.releases.sentence_splits import EXTRA
from collector.releases.snapshot import Snapshot

LABEL = "Kaldi, ESPnet or WeNet: data directories"
USE = (
    "From this folder, use `data/SPLIT`. In `text`, each run of white space is one space; "
    "`utt2text_state` says what each text is, and `clips.jsonl` has it exactly."
)
GENDERS = {"female": "f", "male": "m"}


def write(snapshot: Snapshot, tables: Tables) -> Iterator[Entry]:
    # spk2gender must name everyone in a split, and knows only f and m.
    without_genders = {
        member.split
        for member in snapshot.members
        if snapshot.profiles[member.pk]["gender"] not in GENDERS
    }
    if without_genders:
        without_genders.add(EXTRA)
    for speaker, clips in groupby(snapshot.clips(tables), lambda clip: clip.speaker):
        ids = defaultdict(list)
        for clip in clips:
            name, data = f"audio/{speaker}/{clip.id}.wav", f"data/{clip.split}"
            yield wav_entry(name, clip)
            ids[clip.split].append(clip.id)
            seconds = f"{clip.duration_s:.7f}"
            tables.line(f"{data}/wav.scp", clip.id, snapshot.root + name)
            tables.line(f"{data}/segments", clip.id, clip.id, 0, seconds)
            tables.line(f"{data}/reco2dur", clip.id, seconds)
            tables.line(f"{data}/text", clip.id, *clip.text.split())
            if snapshot.has_standard_text:  # Complete, so that it can stand in for `text`.
                words = (clip.standard_text or clip.text).split()
                tables.line(f"{data}/standard_text", clip.id, *words)
            tables.line(f"{data}/utt2text_state", clip.id, clip.text_state.replace(" ", "_"))
            tables.line(f"{data}/utt2spk", clip.id, speaker)
            tables.line(f"{data}/utt2lang", clip.id, clip.language)
            tables.json_line("clips.jsonl", {"file": name} | clip.row())
        for split, theirs in ids.items():
            tables.line(f"data/{split}/spk2utt", speaker, *theirs)
            if split not in without_genders:
                tables.line(f"data/{split}/spk2gender", speaker, GENDERS[clip.profile["gender"]])
