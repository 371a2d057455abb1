"""Gives each word of the captions its own time and speaker."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import Any

from qc.captions.cues import is_tag
from qc.speech.attribution import Turns

Rows = Sequence[Sequence[Any]]
Span = tuple[float, float]

LONGEST_S = 30.0
LEAST_S_A_LETTER = 0.02  # With less speech than this in a cue, the detector has missed some.
OVERFLOW_S = 0.01  # Words from after the end are kept here, apart from those that were heard.


@dataclass
class Placed:
    start_s: float
    end_s: float
    text: str
    label: Any
    overflows: bool = False


class Speech:
    def __init__(self, spans: Rows) -> None:
        self._spans, self._ends = spans, [end for _start, end in spans]

    def within(self, start: float, end: float) -> list[Span]:
        first, last = bisect_right(self._ends, start), bisect_left(self._ends, end)
        clipped = ((max(a, start), min(b, end)) for a, b in self._spans[first : last + 1])
        return [(a, b) for a, b in clipped if a < b]


def cues_of(words: Rows) -> list[tuple[float, float, list[str]]]:
    """The words that share a start, with a span that overlaps no other."""
    ordered = sorted(words, key=lambda word: word[0])
    groups = [(start, list(same)) for start, same in groupby(ordered, lambda w: max(w[0], 0))]
    cues = []
    for (start, same), (following, _) in pairwise([*groups, (float("inf"), [])]):
        end = min(max(word[1] for word in same), following)
        texts = [word[2] for word in same]
        if len(texts) == 1 and not is_tag(texts[0]):  # It stays up through the pause after it.
            end = min(end, start + 1 + len(texts[0]) / 4)
        cues.append((start, max(start, end), texts))
    return cues


def placed(words: Rows, turns: Rows, speech: Rows, duration_s: float) -> Iterator[Placed]:
    """In order, and within the recording."""
    voices, heard = Turns(turns), Speech(speech)
    changes = sorted({edge for turn in turns for edge in turn[:2]})
    cues = cues_of(words)
    last_s = max(duration_s - OVERFLOW_S, 0)
    limit_s = last_s if cues and cues[-1][0] >= last_s else duration_s
    for start, cue_end, texts in cues:
        if start >= last_s:
            label = voices.nearest_voice(last_s, duration_s)
            yield from (Placed(last_s, duration_s, text, label, overflows=True) for text in texts)
            continue
        end = min(cue_end, limit_s)
        weights = [1 if is_tag(text) else len(text) + 1 for text in texts]
        runs = heard.within(start, end)
        if all(map(is_tag, texts)) or sum(b - a for a, b in runs) < LEAST_S_A_LETTER * sum(weights):
            runs = [(start, end)]
        runs = [
            part
            for a, b in runs
            for part in pairwise(
                [a, *changes[bisect_right(changes, a) : bisect_left(changes, b)], b]
            )
        ]
        yield from _spread(texts, weights, runs, [voices.nearest_voice(*run) for run in runs])


def _spread(
    texts: list[str], weights: list[int], runs: list[Span], labels: list[Any]
) -> list[Placed]:
    """Each word goes to the run of speech that holds its middle; a run's words then fill it."""
    run_ends = list(accumulate(end - start for start, end in runs))
    pace = run_ends[-1] / sum(weights)
    word_ends = [total * pace for total in accumulate(weights)]
    homes = [
        min(bisect_left(run_ends, end - weight * pace / 2), len(runs) - 1)
        for end, weight in zip(word_ends, weights, strict=True)
    ]
    words = []
    for home, group in groupby(range(len(texts)), homes.__getitem__):
        (start, end), places = runs[home], list(group)
        shares = [0, *accumulate(weights[place] for place in places)]
        edges = pairwise(start + (end - start) * share / shares[-1] for share in shares)
        for place, (a, b) in zip(places, edges, strict=True):
            words.append(Placed(a, b, texts[place], labels[home]))
    # A run that got no word is part of the word that reaches into it.
    for run in sorted(set(range(len(runs))) - set(homes)):
        start, end = runs[run]
        word = words[min(bisect_left(word_ends, run_ends[run] - (end - start) / 2), len(words) - 1)]
        if word.label == labels[run]:
            word.start_s, word.end_s = min(word.start_s, start), max(word.end_s, end)
    for word in words:
        word.end_s = min(word.end_s, word.start_s + LONGEST_S)
    return words
