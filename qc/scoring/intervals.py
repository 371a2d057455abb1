"""Compute confidence intervals by drawing whole speakers, since one person's clips are alike."""

import numpy as np
from numpy.typing import NDArray

DRAWS, AT_ONCE, SEED = 1000, 50, 0
MIN_SPEAKERS = 5  # With fewer, an interval comes out misleadingly narrow.


def intervals(speakers: NDArray, errors: NDArray, totals: NDArray) -> list[list[float] | None]:
    """Return 95% bounds of sum(errors) / sum(totals) for each column. A row is a clip."""
    names, who = np.unique(speakers, return_inverse=True)
    count, columns = len(names), errors.shape[1]
    if count < MIN_SPEAKERS:
        return [None] * columns
    sums = np.array([np.bincount(who, column) for column in np.hstack([errors, totals]).T]).T
    chance, drawn = np.random.default_rng(SEED), []
    for _ in range(DRAWS // AT_ONCE):
        picks = chance.integers(count, size=(AT_ONCE, count))
        drawn.append(np.array([np.bincount(each, minlength=count) for each in picks]) @ sums)
    wrong, whole = np.hsplit(np.vstack(drawn), 2)
    return [
        np.percentile(a[b > 0] / b[b > 0], [2.5, 97.5]).tolist() if b.any() else None
        for a, b in zip(wrong.T, whole.T, strict=True)
    ]
