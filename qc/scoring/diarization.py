"""Diarization error in exact time: no collar, overlapped speech counted, best label mapping."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from qc.scoring.edits import rate
from qc.scoring.pairing import best_pairs

Turns = Iterable[Sequence[Any]]  # [start_s, end_s, label]


class TurnErrors(NamedTuple):
    """In seconds."""

    missed: float = 0
    false_alarm: float = 0
    confusion: float = 0
    speech: float = 0

    @property
    def der(self) -> float | None:
        return rate(self.missed + self.false_alarm + self.confusion, self.speech)


def turn_errors(reference: Turns, hypothesis: Turns) -> TurnErrors:
    """Each turn counts, even over another of the same label, as in pyannote.metrics."""
    labels: tuple[dict[Any, int], ...] = ({}, {})
    events = []
    for side, turns in enumerate((reference, hypothesis)):
        for start, end, label in turns:
            if end > start:
                voice = labels[side].setdefault(label, len(labels[side]))
                events += [(start, side, voice, True), (end, side, voice, False)]
    talking: tuple[list[int], ...] = ([], [])
    seconds: dict[tuple[tuple[int, ...], tuple[int, ...]], float] = defaultdict(float)
    before = 0.0
    for time, side, voice, begins in sorted(events):
        seconds[tuple(talking[0]), tuple(talking[1])] += time - before
        before = time
        (talking[side].append if begins else talking[side].remove)(voice)
    shared = [[0.0] * len(labels[1]) for _ in labels[0]]
    for (true, guessed), length in seconds.items():
        for voice in true:
            for guess in guessed:
                shared[voice][guess] += length
    taken_for = dict(best_pairs(shared))
    missed = false_alarm = confusion = speech = 0.0
    for (true, guessed), length in seconds.items():
        right = sum(min(true.count(v), guessed.count(taken_for.get(v, -1))) for v in set(true))
        both = min(len(true), len(guessed))
        missed += length * (len(true) - both)
        false_alarm += length * (len(guessed) - both)
        confusion += length * (both - right)
        speech += length * len(true)
    return TurnErrors(missed, false_alarm, confusion, speech)
