"""Score turns in exact time: no collar, overlapped speech counted, best mapping of labels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf
from typing import Any, NamedTuple

from qc.scoring.edits import rate

Turns = Iterable[Sequence[Any]]  # [start_s, end_s, label]


class TurnErrors(NamedTuple):
    """Each kind of diarization error, and the reference's speech, in seconds."""

    missed: float = 0
    false_alarm: float = 0
    confusion: float = 0
    speech: float = 0

    @property
    def der(self) -> float | None:
        return rate(self.missed + self.false_alarm + self.confusion, self.speech)


def turn_errors(reference: Turns, hypothesis: Turns) -> TurnErrors:
    """Measure the errors in a hypothesis's turns.

    Each turn counts, even over another of the same label, as in pyannote.metrics.
    """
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


def best_pairs(gains: list[list[float]]) -> list[tuple[int, int]]:
    """Return the (row, column) pairs with the greatest sum, using no row or column twice.

    This is the Hungarian method, written here to spare every installation SciPy.
    """
    if not gains or not gains[0]:
        return []
    rows, columns = len(gains), len(gains[0])
    if rows > columns:
        return [(r, c) for c, r in best_pairs([list(each) for each in zip(*gains, strict=True)])]
    row_price, column_price = [0.0] * rows, [0.0] * (columns + 1)
    owner = [-1] * (columns + 1)  # The extra column holds the row that is being placed.
    for new_row in range(rows):
        owner[columns], at = new_row, columns
        slack, came_from = [inf] * columns, [columns] * columns
        unseen, seen = list(range(columns)), []
        while (row := owner[at]) >= 0:
            seen.append(at)
            for column in unseen:
                cost = -gains[row][column] - row_price[row] - column_price[column]
                if cost < slack[column]:
                    slack[column], came_from[column] = cost, at
            at = min(unseen, key=slack.__getitem__)
            step = slack[at]
            for column in seen:
                row_price[owner[column]] += step
                column_price[column] -= step
            for column in unseen:
                slack[column] -= step
            unseen.remove(at)
        while at != columns:
            owner[at] = owner[came_from[at]]
            at = came_from[at]
    return [(row, column) for column, row in enumerate(owner[:columns]) if row >= 0]
