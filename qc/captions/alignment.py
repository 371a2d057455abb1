"""Give each word of the captions a time and a speaker, and cut them into pieces of one speaker."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import Any

from qc.captions.cues import is_tag
from qc.speech.attribution import Turns

PAUSE_S = 0.7
SENTENCE_ENDS = tuple(".?!।॥。؟۔")
SENTENCE_END_S = 0.3  # Where a long piece must be cut, a full stop is worth this much pause.
LONG_TAG_S = 2.0

Rows = Sequence[Sequence[Any]]
Span = tuple[float, float]

LONGEST_S = 30.0
LEAST_S_A_LETTER = 0.02  # With less speech than this in a cue, the detector has missed some.
OVERFLOW_S = 0.01  # Words from after the end are kept here, apart from those that were heard.


class Misaligned(Exception):
    """The pieces failed verification. That is our fault, never the captions'."""


@dataclass
class TimedWord:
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


def align_captions(words: Rows, turns: Rows, speech: Rows, duration_s: float) -> list[list[Any]]:
    """Cut captions into pieces: [start_s, end_s, text], then the label if there are turns.

    An empty `speech` means that it is not known where the speech is.
    """
    groups: list[list[TimedWord]] = []
    for word in _time_words(words, turns, speech, duration_s):
        if groups and not _breaks(groups[-1][-1], word):
            groups[-1].append(word)
        else:
            groups.append([word])
    pieces: list[list[Any]] = []
    waiting: list[str] = []  # Words with no time at all join the piece beside them.
    for part in (part for group in groups for part in _split_long(group)):
        start = max(round(part[0].start_s, 3), pieces[-1][1] if pieces else 0)
        end = min(round(part[-1].end_s, 3), round(start + LONGEST_S, 3), duration_s)
        waiting += [word.text for word in part]
        if start < end:
            pieces.append([start, end, " ".join(waiting), *([part[0].label] if turns else [])])
            waiting = []
    if waiting and pieces:
        pieces[-1][2] = " ".join([pieces[-1][2], *waiting])
    elif waiting:
        label = [groups[0][0].label] if turns else []
        pieces.append([0, min(duration_s, LONGEST_S), " ".join(waiting), *label])
    verify(pieces, words, duration_s)
    return pieces


def verify(pieces: Rows, words: Rows, duration_s: float) -> None:
    """Raise Misaligned unless the pieces are in order, short enough and hold every word once."""
    reached = 0.0
    for start, end, *_ in pieces:
        if not reached <= start < end <= duration_s or round(end - start, 3) > LONGEST_S:
            raise Misaligned(f"The piece from {start} to {end} s is out of place, or too long.")
        reached = end
    given = " ".join(word[2] for word in sorted(words, key=lambda word: word[0]))
    if " ".join(piece[2] for piece in pieces) != given:
        raise Misaligned("The pieces do not hold the captions' words, once each and in order.")


def _breaks(before: TimedWord, word: TimedWord) -> bool:
    if word.overflows:
        return not before.overflows
    interlude = any(is_tag(w.text) and w.end_s - w.start_s >= LONG_TAG_S for w in (before, word))
    return interlude or word.label != before.label or word.start_s - before.end_s >= PAUSE_S


def _split_long(words: list[TimedWord]) -> Iterator[list[TimedWord]]:
    def merit(cut: int) -> tuple[bool, float, int]:
        last = words[cut - 1]
        pause = words[cut].start_s - last.end_s + SENTENCE_END_S * last.text.endswith(SENTENCE_ENDS)
        shorter = min(last.end_s - words[first].start_s, words[-1].end_s - words[cut].start_s)
        return shorter >= LONGEST_S / 6, round(pause, 2), cut

    first = 0
    while first < len(words) - 1 and words[-1].end_s - words[first].start_s > LONGEST_S:
        stop = first + 1
        while words[stop].end_s - words[first].start_s <= LONGEST_S:
            stop += 1
        cut = max(range(first + 1, stop + 1), key=merit)
        yield words[first:cut]
        first = cut
    yield words[first:]


def group_by_start(words: Rows) -> list[tuple[float, float, list[str]]]:
    """Group the words that share a start, each group with a span that overlaps no other."""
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


def _time_words(words: Rows, turns: Rows, speech: Rows, duration_s: float) -> Iterator[TimedWord]:
    """Yield each word with its own time and speaker, in order and within the recording."""
    voices, detected = Turns(turns), Speech(speech)
    changes = sorted({edge for turn in turns for edge in turn[:2]})
    cues = group_by_start(words)
    last_s = max(duration_s - OVERFLOW_S, 0)
    limit_s = last_s if cues and cues[-1][0] >= last_s else duration_s
    for start, cue_end, texts in cues:
        if start >= last_s:
            label = voices.nearest_voice(last_s, duration_s)
            yield from (
                TimedWord(last_s, duration_s, text, label, overflows=True) for text in texts
            )
            continue
        end = min(cue_end, limit_s)
        weights = [1 if is_tag(text) else len(text) + 1 for text in texts]
        runs = detected.within(start, end)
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
) -> list[TimedWord]:
    """Put each word in the run of speech that holds its middle, then stretch words to fill runs."""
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
            words.append(TimedWord(a, b, texts[place], labels[home]))
    # A run that got no word is part of the word that reaches into it.
    for run in sorted(set(range(len(runs))) - set(homes)):
        start, end = runs[run]
        word = words[min(bisect_left(word_ends, run_ends[run] - (end - start) / 2), len(words) - 1)]
        if word.label == labels[run]:
            word.start_s, word.end_s = min(word.start_s, start), max(word.end_s, end)
    for word in words:
        word.end_s = min(word.end_s, word.start_s + LONGEST_S)
    return words
