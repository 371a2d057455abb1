"""Cut a long recording, in its pauses, into pieces that tile it."""

from collections.abc import Sequence
from itertools import pairwise

from qc.rules import Rules

Span = tuple[float, float]


def segments(speech: Sequence[Sequence[float]], duration_s: float, rules: Rules) -> list[Span]:
    if duration_s <= rules.max_segment_s:
        return [(0.0, duration_s)]
    # (middle, length) of each pause. Silence before the first word or after the last is not one.
    pauses = [
        (round((before[1] + after[0]) / 2, 3), round(after[0] - before[1], 3))
        for before, after in pairwise(speech)
    ]
    cuts: list[float] = []
    for middle, length in pauses:
        spaced = not cuts or round(middle - cuts[-1], 3) > rules.min_cut_spacing_s
        if length >= 2 * rules.cut_margin_s and spaced:
            cuts.append(middle)

    pieces = []
    waiting = list(pairwise([0.0, *cuts, duration_s]))
    while waiting:
        start, end = waiting.pop()
        if end - start <= rules.max_segment_s:
            pieces.append((start, end))
        else:
            cut = _longest_pause(pauses, start, end)
            waiting += [(start, cut), (cut, end)]
    return sorted(pieces)


def _longest_pause(pauses: list[Span], start: float, end: float) -> float:
    """Find the longest pause, and of equal ones the most central. With none, use the centre."""
    centre = round((start + end) / 2, 3)
    inside = [(length, -abs(at - centre), at) for at, length in pauses if start < at < end]
    return max(inside)[2] if inside else centre
