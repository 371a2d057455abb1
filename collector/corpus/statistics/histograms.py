"""How silence, durations and voices are spread."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from collector.corpus.statistics.counting import Counts
from collector.corpus.statistics.tables import Table

EDGES = "A range includes its lower end."


def binned(edges: Sequence[float], *series: Counter[Any], top: str = "+") -> list[list[Any]]:
    """A row for each range and a column for each series. The last range has no upper end."""
    labels = [f"{low}–{high}" for low, high in pairwise(edges)] + [f"{edges[-1]}{top}"]
    rows: list[list[Any]] = [[label] + [0] * len(series) for label in labels]
    for column, seen in enumerate(series, 1):
        for value, count in seen.items():
            rows[max(bisect_right(edges, value) - 1, 0)][column] += count
    return rows if any(series) else []


def whole_numbers(edges: Sequence[int], seen: Counter[int]) -> list[list[Any]]:
    rows = binned(edges, seen)
    for row, (low, high) in zip(rows, pairwise(edges), strict=False):
        row[0] = str(low) if high == low + 1 else f"{low}–{high - 1}"
    return rows


def silence(counts: Counts) -> Table:
    rows = binned(range(0, 100, 5), counts.whole.seen["silence"], top="–100")
    note = f"The share of a recording in which no speech was measured. {EDGES}"
    return Table("silence", "Silence", ["Silence (%)", "Recordings"], rows, note, "histogram", [1])


def durations(counts: Counts) -> Table:
    seen = counts.whole.seen
    rows = binned(range(0, 130, 10), seen["recording_s"], seen["segment_s"])
    columns = ["Seconds", "Before (recordings)", "After (segments)"]
    title = "Duration before and after segmentation"
    note = f"A recording that was not cut is one segment. {EDGES}"
    return Table("durations", title, columns, rows, note, "histogram", [1, 2])


def voices(counts: Counts) -> Table:
    rows = whole_numbers((1, 2, 3, 4, 5, 10), counts.whole.seen["voices"])
    columns, note = ["Speakers", "Recordings"], "As a machine heard them."
    return Table("voices", "Speakers per recording", columns, rows, note, "histogram", [1])


def turns(counts: Counts) -> Table:
    rows = binned((0, 0.5, 1, 2, 5, 10, 20, 30, 60), counts.whole.seen["turn_s"])
    note = f"Segments that a machine gave to one speaker. {EDGES}"
    return Table("turns", "Turn durations", ["Seconds", "Turns"], rows, note, "histogram", [1])
