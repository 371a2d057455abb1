"""Score around stretches that are cut from a reference, where the hypothesis has no times."""

import numpy as np


def outside_gaps(parts: list[str], hypothesis: str) -> str:
    """Drop the hypothesis's words that fall between `parts`, by the alignment of fewest errors.

    So a system loses nothing in a gap, whether it heard speech there or silence.
    """
    if len(parts) == 1:
        return hypothesis
    words = hypothesis.split()
    codes = {word: code for code, word in enumerate(words)}
    written = np.array([codes[word] for word in words], int)
    places, edit = np.arange(len(words) + 1), len(words) + 1
    # A cell is errors * edit + the place where this part began, so one minimum carries both.
    row = skipped = places * edit
    last_rows = []
    for part in parts:
        for word in part.split():
            step = row + edit
            step[1:] = np.minimum(step[1:], row[:-1] + edit * (written != codes.get(word, -1)))
            row = np.minimum.accumulate(step - skipped) + skipped
        last_rows.append(row)
        row = np.minimum.accumulate(row // edit) * edit + places
    kept: list[str] = []
    start = len(words)
    for number, row in enumerate(reversed(last_rows)):
        end = start - int((row[start::-1] // edit).argmin()) if number else start
        start = int(row[end] % edit)
        kept[:0] = words[start:end]
    return " ".join(kept)
