"""The model and the labelled speech that the voice benchmark runs on, in two folds of speakers."""

import csv
import math
import os
from collections import Counter
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement

from qc.audio.samples import Clip
from qc.speech.similarity import scale_of
from qc.speech.voices import DEFAULT_MODEL
from tests.qc.sounds import load, measure
from tests.support.needs import SHARED

MODEL = os.environ.get("BATAO_VOICE_MODEL") or DEFAULT_MODEL
SCALE = scale_of(MODEL)
FOLDS, PARTS = (0, 1), 10
GENDERS = {"f": "female", "m": "male"}


@dataclass(frozen=True, eq=False)
class Take:
    speaker: str
    gender: str | None
    fold: int
    clip: Clip


def clip_of(samples):
    return Clip(samples, measure(samples).speech)


def takes(folder, most_s=math.inf):
    """Speakers alternate between the folds, in order of their clips' number, gender and name."""
    with (SHARED / folder / "index.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    names = [row["speaker"] for row in rows]
    order = {(names.count(r["speaker"]), r.get("gender", ""), r["speaker"]) for r in rows}
    fold = {speaker: place % 2 for place, (*_, speaker) in enumerate(sorted(order))}
    found, seconds = [], Counter()
    for row in rows:
        speaker = row["speaker"]
        if seconds[speaker] < most_s:
            clip = clip_of(load(SHARED / folder / row["file"]))
            gender = GENDERS.get(row.get("gender", "")[:1].lower())
            found.append(Take(speaker, gender, fold[speaker], clip))
            seconds[speaker] += clip.voiced_s
    return found


def by_speaker(takes):
    speakers = dict.fromkeys(take.speaker for take in takes)
    return {name: [take for take in takes if take.speaker == name] for name in speakers}


def cross_validation(speakers):
    """For every one or two of the speakers' parts: who may set a limit, and whom it then scores.

    Those scored are a set of speakers and pairs of speakers, each as a sorted tuple. Every speaker
    and every pair is scored once, with a limit that was chosen without them.
    """
    part = {speaker: place % PARTS for place, speaker in enumerate(sorted(speakers))}
    cases = [*combinations(part, 1), *combinations(part, 2)]
    for out in map(set, combinations_with_replacement(range(PARTS), 2)):
        others = {speaker for speaker in part if part[speaker] not in out}
        yield others, {case for case in cases if {part[speaker] for speaker in case} == out}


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
