"""Compare and cluster embeddings by cosine, and say what each speaker model's cosines mean.

This needs only numpy, unlike the models themselves.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from qc.audio.samples import Floats

BLOCK = 512

GE2E = "ge2e"
LEAST_S = 1.0


def unit(vectors: ArrayLike) -> Floats:
    """Scale each row to length 1. A row of zeros stays so, and is similar to nothing."""
    rows = np.asarray(vectors, np.float32)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-9)


def cluster(vectors: Floats, threshold: float, weights: np.ndarray | None = None) -> list[int]:
    """Cluster rows by average linkage, without a matrix of all pairs.

    Each row gets a label, counted from 0 in order of appearance.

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


@dataclass(frozen=True)
class Scale:
    """One speaker model's thresholds of similarity.

    A similarity is a cosine times the `allowance` of each side: about 1 for the same voice.
    """

    noise_s: float  # with this little speech, an embedding is half voice and half chance
    same_turn: float  # turns at least this similar get one label
    same_stretch: float  # so do a long recording's stretches that are this similar on average
    second_voice: float  # a stretch less similar than this to the rest of its take is noted
    changed: float  # a take less similar than this to the speaker's others is noted
    same_file: float  # files this similar on average share a voice id
    same_print: float  # voice prints less similar than this never match
    strangers: float  # the usual similarity of a speaker's nearest strangers in a small campaign
    match_ratio: float  # a match is at most this share of the distance to the nearest strangers

    def allowance(self, seconds: ArrayLike) -> np.ndarray:
        """Return the factor that undoes the fall in cosine caused by having little speech."""
        return np.sqrt(1 + self.noise_s / np.maximum(seconds, LEAST_S))


# The voices benchmark chooses these. `second_voice` is under its 0.78, for takes with a television.
GE2E_SCALE = Scale(
    noise_s=0.5,
    same_turn=0.75,
    same_stretch=0.86,
    second_voice=0.76,
    changed=0.8,
    same_file=0.955,
    same_print=0.96,
    strangers=0.76,
    match_ratio=0.36,
)
# For margin-trained models. Measured on CAM++, but for `same_turn` and `same_stretch`.
WESPEAKER_SCALE = Scale(
    noise_s=1.0,
    same_turn=0.45,
    same_stretch=0.5,
    second_voice=0.5,
    changed=0.4,
    same_file=0.7,
    same_print=0.7,
    strangers=0.36,
    match_ratio=0.45,
)


def scale_of(model: str) -> Scale:
    return GE2E_SCALE if model == GE2E else WESPEAKER_SCALE
