"""Works with the parts of a recording that are to be transcribed, as [start_ms, end_ms] pairs."""

from collections.abc import Iterable, Sequence

Spans = list[list[int]]


def joined(spans: Iterable[Sequence[int]]) -> Spans:
    """Return the spans in order, with those that overlap joined.

    Two that only touch stay apart, so that no segment can run from one clip into the next.
    """
    found: Spans = []
    for start, end in sorted(map(tuple, spans)):
        if found and start < found[-1][1]:
            found[-1][1] = max(found[-1][1], end)
        else:
            found.append([start, end])
    return found


def without(spans: Spans, taken: Spans) -> Spans:
    """Return what is left of the spans outside the taken ones. Both are in order."""
    left = []
    for start, end in spans:
        at = start
        for taken_start, taken_end in taken:
            if at < taken_start < end:
                left.append([at, taken_start])
            if taken_start < end:
                at = max(at, taken_end)
        if at < end:
            left.append([at, end])
    return left


def length_ms(spans: Spans) -> int:
    return sum(end - start for start, end in spans)


def or_whole(spans: Spans | None, duration_ms: int | None) -> Spans:
    return spans or [[0, duration_ms or 0]]
