"""Average-linkage clustering by dot product, without a matrix of all pairs."""

import numpy as np

from qc.audio.samples import Floats

BLOCK = 512


def cluster(vectors: Floats, threshold: float, weights: np.ndarray | None = None) -> list[int]:
    """A label for each row, counted from 0 in order of appearance.

    The dot product of two clusters' means is the mean over their pairs. Merging never brings a
    cluster closer to a third than its parts were, so all mutual nearest neighbours merge at once.
    """
    means = np.array(vectors, np.float32)
    sizes = np.ones(len(means)) if weights is None else np.array(weights, float)
    labels = live = np.arange(len(means))
    while len(live) > 1:
        nearest, similarity = _nearest(means[live])
        rows, close = np.arange(len(live)), similarity >= threshold
        merging = close & (nearest[nearest] == rows) & (rows < nearest)
        if close.any() and not merging.any():  # rounding can break a tie two different ways
            merging = rows == similarity.argmax()
        kept, gone = live[merging], live[nearest[merging]]
        share = sizes[gone] / (sizes[kept] + sizes[gone])
        means[kept] += share[:, None] * (means[gone] - means[kept])
        sizes[kept] += sizes[gone]
        renamed = np.arange(len(means))
        renamed[gone] = kept
        labels, live = renamed[labels], np.setdiff1d(live[close], gone)
    order: dict[int, int] = {}
    return [order.setdefault(label, len(order)) for label in labels.tolist()]


def _nearest(means: Floats) -> tuple[np.ndarray, Floats]:
    nearest, similarity = [], []
    for start in range(0, len(means), BLOCK):
        products = means[start : start + BLOCK] @ means.T
        np.fill_diagonal(products[:, start:], -np.inf)
        nearest.append(products.argmax(axis=1))
        similarity.append(products.max(axis=1))
    return np.concatenate(nearest), np.concatenate(similarity)
