"""Find a second person at the phone in a take. Speech behind the speaker does not count.

`second_voice` has the evidence:
  start_s, end_s  the stretch to listen to
  seconds         about how long the other voice speaks in the whole take
  kind            "turn": a stretch sounds like someone else; "overlap": two talk at once
  similarity      of that stretch to the main voice, where 1 is the same; None for an overlap
  limit           the similarity under which a turn, or the seconds from which an overlap, is noted
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from qc.audio.samples import FRAMES_PER_S, Floats, Mask
from qc.audio.voice_activity import runs
from qc.rules import Finding
from qc.speech.similarity import Scale, unit
from qc.speech.voice_windows import WINDOW, Windows

STRETCH = 240  # frames of speech: what a three-second turn holds
REGROUPINGS = 3
MIN_OVERLAP_S = 1.5
MIN_ALONE = 150  # frames: with fewer, how loud a voice is cannot be told


@dataclass(frozen=True, eq=False)
class Split:
    """A take's windows, parted into the two sides that sound least alike."""

    similarity: float
    other: Mask  # the smaller side


def find_split(windows: Windows, scale: Scale) -> Split | None:
    """Find the two sides that sound least alike, or None with too little speech for two."""
    vectors, count = windows.vectors, len(windows.vectors)
    size = 1 + round((STRETCH - WINDOW) / windows.hop)
    guard = WINDOW // windows.hop - 2  # nearer windows share most of their audio with the stretch
    first = np.arange(count - size + 1)
    before, after = (first - guard).clip(0), (first + size + guard).clip(max=count)
    outside = count - (after - before)
    if not outside.any():
        return None
    sums = np.vstack([np.zeros_like(vectors[0]), vectors.cumsum(axis=0)])
    stretches, rests = sums[first + size] - sums[first], sums[-1] - sums[after] + sums[before]
    allowance = scale.allowance(windows.seconds(size)) * scale.allowance(windows.seconds(outside))
    similarities = (unit(stretches) * unit(rests)).sum(axis=1) * allowance
    worst = np.where(outside > 0, similarities, np.inf).argmin()

    # The stretch is only a seed: the other voice may go on for longer, or come back.
    other = np.isin(np.arange(count), worst + np.arange(size))
    for _ in range(REGROUPINGS):
        one, rest = _means(vectors, other)
        if size <= (regrouped := vectors @ one > vectors @ rest).sum() < count:
            other = regrouped
    one, rest = _means(vectors, other)
    sides = windows.seconds(np.array([other.sum(), (~other).sum()]))
    similarity = min(similarities[worst], one @ rest * scale.allowance(sides).prod())
    return Split(float(similarity), other if 2 * other.sum() <= count else ~other)


def flag_other_turn(windows: Windows, split: Split, scale: Scale) -> Finding | None:
    """Flag the longest stretch of the smaller side, if the two sides are unlike enough."""
    if split.similarity >= scale.second_voice:
        return None
    stretches = runs(split.other)
    first, stop = stretches[np.diff(stretches).argmax()]
    start_s, end_s = windows.spans[first, 0], windows.spans[stop - 1, 1]
    # A window joins a side when half of it is that voice, so its edges do not count.
    seconds = max(WINDOW, split.other.sum() * windows.hop) / FRAMES_PER_S
    similarity = round(split.similarity, 2)
    return _finding(start_s, end_s, seconds, "turn", similarity, scale.second_voice)


def flag_overlap(turns: list[list], foreground: Mask) -> Finding | None:
    """Flag two people at the phone talking at once, which hardly moves an embedding."""
    near = _voices_at_phone(turns, foreground)
    overlaps, busy_until = [], 0.0
    for start, end, _ in (turn for turn in turns if turn[2] in near):
        if start < busy_until:
            overlaps.append((start, min(end, busy_until)))
        busy_until = max(busy_until, end)
    lengths = [end - start for start, end in overlaps]
    if max(lengths, default=0) < MIN_OVERLAP_S:
        return None
    return _finding(*overlaps[np.argmax(lengths)], sum(lengths), "overlap", None, MIN_OVERLAP_S)


def _voices_at_phone(turns: list[list], foreground: Mask) -> set[int]:
    """Return the labels of the voices that, when they speak alone, are mostly in the foreground."""
    spans = [
        (slice(round(start * FRAMES_PER_S), round(end * FRAMES_PER_S)), label)
        for start, end, label in turns
    ]
    talking = np.zeros(len(foreground), np.int8)
    for span, _ in spans:
        talking[span] += 1
    alone, near = Counter[int](), Counter[int]()
    for span, label in spans:
        heard = foreground[span][talking[span] == 1]
        alone[label] += len(heard)
        near[label] += int(heard.sum())
    return {label for label in near if near[label] >= max(MIN_ALONE, alone[label] / 2)}


def _means(vectors: Floats, other: Mask) -> Floats:
    return unit([vectors[other].mean(axis=0), vectors[~other].mean(axis=0)])


def _finding(
    start_s: float, end_s: float, seconds: float, kind: str, similarity: float | None, limit: float
) -> Finding:
    times = {"start_s": start_s, "end_s": end_s, "seconds": seconds}
    evidence = {key: round(float(value), 2) for key, value in times.items()}
    return Finding(
        "second_voice", False, {**evidence, "kind": kind, "similarity": similarity, "limit": limit}
    )
