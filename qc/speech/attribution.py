"""Find whose turn a stretch of a recording falls in."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np


class Turns:
    """A recording's turns, from [start_s, end_s, label] rows that may overlap."""

    def __init__(self, turns: Sequence[Sequence[Any]]) -> None:
        self._starts = np.array([turn[0] for turn in turns], float)
        self._ends = np.array([turn[1] for turn in turns], float)
        self._labels = [turn[2] for turn in turns]

    def overlapping(self, start: float, end: float) -> list[tuple[float, float, Any]]:
        """Return the turns that share some of the stretch, in their order."""
        places = np.flatnonzero((self._starts < end) & (start < self._ends))
        return [(float(self._starts[at]), float(self._ends[at]), self._labels[at]) for at in places]

    def main_voice(self, start: float, end: float) -> Any:
        """Return the label of whoever speaks most of the stretch, or None."""
        shared = np.minimum(self._ends, end) - np.maximum(self._starts, start)
        spoken_ms: Counter[Any] = Counter()
        for place in np.flatnonzero(shared >= 0.0005):
            spoken_ms[self._labels[place]] += round(shared[place] * 1000)
        return max(spoken_ms, key=spoken_ms.__getitem__, default=None)

    def nearest_voice(self, start: float, end: float) -> Any:
        """Return the main voice or, between turns, the closest one. None only with no turns."""
        main = self.main_voice(start, end)
        if main is not None or not self._labels:
            return main
        return self._labels[np.maximum(self._starts - end, start - self._ends).argmin()]
