"""Says whose turn a stretch of a recording falls in."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np


class Turns:
    """From [start_s, end_s, label] rows, which may overlap."""

    def __init__(self, turns: Sequence[Sequence[Any]]) -> None:
        self._starts = np.array([turn[0] for turn in turns], float)
        self._ends = np.array([turn[1] for turn in turns], float)
        self._labels = [turn[2] for turn in turns]

    def main_voice(self, start: float, end: float) -> Any:
        """Whoever speaks most of it, or None."""
        shared = np.minimum(self._ends, end) - np.maximum(self._starts, start)
        heard_ms: Counter[Any] = Counter()
        for place in np.flatnonzero(shared >= 0.0005):
            heard_ms[self._labels[place]] += round(shared[place] * 1000)
        return max(heard_ms, key=heard_ms.__getitem__, default=None)

    def nearest_voice(self, start: float, end: float) -> Any:
        """The main voice or, between turns, that of the closest. None only with no turns."""
        main = self.main_voice(start, end)
        if main is not None or not self._labels:
            return main
        return self._labels[np.maximum(self._starts - end, start - self._ends).argmin()]
