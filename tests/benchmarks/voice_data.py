"""The labelled speech that the voice benchmark runs on, and its two folds of speakers."""

import csv
from dataclasses import dataclass

from qc.audio.samples import Clip
from tests.qc.sounds import load, measure
from tests.support.needs import SHARED


@dataclass(frozen=True, eq=False)
class Take:
    speaker: str
    gender: str
    fold: int
    clip: Clip


def clip_of(samples):
    return Clip(samples, measure(samples).speech)


def takes():
    """Speakers alternate between the folds, in order of source, gender and name."""
    with (SHARED / "speech" / "index.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    names = [row["speaker"] for row in rows]
    order = {(names.count(r["speaker"]), r["gender"], r["speaker"]) for r in rows}
    fold = {speaker: place % 2 for place, (*_, speaker) in enumerate(sorted(order))}
    return [
        Take(
            row["speaker"],
            {"F": "female", "M": "male"}[row["gender"]],
            fold[row["speaker"]],
            clip_of(load(SHARED / "speech" / row["file"])),
        )
        for row in rows
    ]


def by_speaker(takes):
    speakers = dict.fromkeys(take.speaker for take in takes)
    return {name: [take for take in takes if take.speaker == name] for name in speakers}


def meetings():
    """(name, clip, true turns) for each."""
    lines = [line.split() for line in (SHARED / "meetings" / "turns.rttm").read_text().splitlines()]
    return [
        (
            path.stem,
            clip_of(load(path)),
            [[float(f[3]), float(f[3]) + float(f[4]), f[7]] for f in lines if f[1] == path.stem],
        )
        for path in sorted((SHARED / "meetings").glob("*.flac"))
    ]
