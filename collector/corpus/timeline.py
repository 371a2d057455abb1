"""Finds the spans that touch a stretch of a long recording, without reading them all."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Any


class Timeline:
    """From [start_s, end_s, ...] rows, which may overlap."""

    def __init__(self, spans: Iterable[list[Any]]) -> None:
        self._spans = sorted(spans, key=lambda span: span[0])
        self._starts = [span[0] for span in self._spans]
        self._reach = list(accumulate((span[1] for span in self._spans), max))

    def touching(self, start: float, end: float) -> list[list[Any]]:
        near = self._spans[bisect_right(self._reach, start) : bisect_left(self._starts, end)]
        return [span for span in near if span[1] > start]
