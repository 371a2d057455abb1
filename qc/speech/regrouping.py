"""Labels a long recording's turns afresh, with all of it in view.

Labels that are given window by window drift: one mistake mixes two voices for good, and a voice
that comes back in another tone gets a second label.
"""

from collections.abc import Callable
from itertools import pairwise
from math import ceil

import numpy as np

from qc.audio.samples import FRAME, FRAMES_PER_S, Floats, Samples
from qc.speech.clustering import cluster
from qc.speech.speaker_models.loading import Encoder
from qc.speech.speaker_models.scales import Scale
from qc.speech.turns import joined_up
from qc.speech.vectors import unit
from qc.speech.voice_windows import WINDOW, embed_frames

STRETCH = 400  # frames at most, since a turn can hide a change of voice
LEAST = 80  # frames of one voice alone that are worth embedding
VOICE_S = 5.0  # a group with less speech is a scrap of some other voice
ROUNDS = 3


def regrouped(
    found: list[list],
    samples: Samples,
    encoder: Encoder,
    scale: Scale,
    progress: Callable[[], object],
) -> list[list]:
    talking = np.zeros(len(samples) // FRAME, np.int8)
    rows = []
    for start_s, end_s, label in found:
        start, end = round(start_s * FRAMES_PER_S), round(end_s * FRAMES_PER_S)
        talking[start:end] += 1
        edges = np.linspace(start, end, ceil((end - start) / STRETCH) + 1).astype(int)
        rows += [(*span, label) for span in pairwise(edges)]
    heard, vectors, seconds = [], [], []
    for place, (start, end, _label) in enumerate(rows):
        alone = start + np.flatnonzero(talking[start:end] == 1)
        if len(alone) >= LEAST:
            heard.append(place)
            vectors.append(embed_frames(samples, alone, encoder, WINDOW // 2)[0].mean(axis=0))
            seconds.append(len(alone) / FRAMES_PER_S)
            progress()
    voices = _voices(unit(vectors), np.array(seconds), scale) if heard else None
    if voices is None:
        return found
    stretches = np.array(rows)
    labels = _for_all(stretches, np.array(heard), voices)
    return joined_up(sorted(np.column_stack([stretches[:, :2], labels]).tolist()))


def _voices(vectors: Floats, seconds: np.ndarray, scale: Scale) -> np.ndarray | None:
    """None if no voice is heard for long enough."""
    allowed = vectors * scale.allowance(seconds)[:, None]
    labels = np.array(cluster(allowed, scale.same_file, seconds))
    for _ in range(ROUNDS):
        large = np.flatnonzero(np.bincount(labels, seconds) >= VOICE_S)
        if not len(large):
            return None
        centres = unit([seconds[labels == n] @ vectors[labels == n] for n in large])
        labels = (vectors @ centres.T).argmax(axis=1)
    return labels


def _for_all(stretches: np.ndarray, heard: np.ndarray, voices: np.ndarray) -> np.ndarray:
    """A stretch too short to embed follows the nearest one that had the same label before."""
    starts, before = stretches[:, 0], stretches[:, 2]
    labels = before + voices.max() + 1
    labels[heard] = voices
    for place in np.setdiff1d(np.arange(len(stretches)), heard):
        alike = heard[before[heard] == before[place]]
        if len(alike):
            labels[place] = labels[alike[np.abs(starts[alike] - starts[place]).argmin()]]
    return labels
