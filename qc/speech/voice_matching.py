"""Compares embeddings between takes and between speakers. Needs only numpy.

`voice_changed` has the evidence:
  similarity      of the take to the speaker's usual voice, where 1 is the same
  limit           the similarity under which a take is noted
  compared_takes  how many of their other takes make up the usual voice
  compared_s      the seconds of speech in those

`same_voice` gives groups, not findings: see qc.speech.voice_groups.
"""

from collections.abc import Sequence

import numpy as np

from qc.audio.samples import Floats
from qc.rules import Finding
from qc.speech.clustering import cluster
from qc.speech.speaker_models.scales import scale_of
from qc.speech.vectors import unit
from qc.speech.voice_groups import Group, same_voice

__all__ = ["Group", "same_voice", "voice_changed", "voice_ids", "voice_print"]

MIN_SPEECH_S = 2.0
USUAL_FILE_S = 5.0
STRAY = 2.5  # times the distance of the typical take's close neighbours

Embeddings = Sequence[Floats | None]


def voice_print(embeddings: Embeddings, seconds: Sequence[float]) -> Floats | None:
    """One speaker's usual voice, without the takes that stray far from it."""
    heard, vectors = _present(embeddings)
    weights = np.asarray(seconds, float)[heard]
    if weights.sum() < MIN_SPEECH_S:
        return None
    if len(heard) > 2:
        distances = (1 - vectors @ _typical(vectors, weights)).clip(1e-3)
        close = np.sort(distances)[1 + (len(heard) - 1) // 3]
        weights = weights * (distances <= STRAY * close)
    return unit(weights @ vectors)


def voice_changed(
    embeddings: Embeddings, seconds: Sequence[float], model: str
) -> list[Finding | None]:
    """For each take of one speaker, a finding if it is not in the voice heard most in the rest."""
    limit = scale_of(model).changed
    return [
        Finding("voice_changed", False, {**figures, "limit": limit})
        if figures and figures["similarity"] < limit
        else None
        for figures in likeness_to_usual(embeddings, seconds, model)
    ]


def likeness_to_usual(
    embeddings: Embeddings, seconds: Sequence[float], model: str
) -> list[dict[str, float] | None]:
    """None for a take with too little speech in it, or too little to compare it with."""
    scale = scale_of(model)
    found: list[dict[str, float] | None] = [None] * len(embeddings)
    heard, vectors = _present(embeddings)
    if len(heard) < 2:
        return found
    weights = np.asarray(seconds, float)[heard]
    allowed = vectors * scale.allowance(weights)[:, None]
    labels = np.array(cluster(allowed, scale.changed, weights.clip(1e-3)))
    usual = weights * (labels == np.bincount(labels, weights).argmax())
    total = usual @ vectors
    for row, take in enumerate(heard):
        compared_s = float(usual.sum() - usual[row])
        if min(compared_s, weights[row]) >= MIN_SPEECH_S:
            others = unit(total - usual[row] * vectors[row]) * scale.allowance(compared_s)
            found[take] = {
                "similarity": round(float(allowed[row] @ others), 2),
                "compared_takes": int(np.count_nonzero(usual)) - bool(usual[row]),
                "compared_s": round(compared_s, 1),
            }
    return found


def voice_ids(
    embeddings: Embeddings, model: str, seconds: Sequence[float] | None = None
) -> list[int | None]:
    """An id, from 0, shared by the files that seem to hold one voice. `seconds` makes it surer."""
    heard, vectors = _present(embeddings)
    scale = scale_of(model)
    lengths = np.full(len(heard), USUAL_FILE_S) if seconds is None else np.asarray(seconds)[heard]
    labels = cluster(vectors * scale.allowance(lengths)[:, None], scale.same_file) if heard else []
    ids = dict(zip(heard, labels, strict=True))
    return [ids.get(row) for row in range(len(embeddings))]


def _present(embeddings: Embeddings) -> tuple[list[int], Floats]:
    heard = [row for row, embedding in enumerate(embeddings) if embedding is not None]
    return heard, unit([embedding for embedding in embeddings if embedding is not None])


def _typical(vectors: Floats, weights: np.ndarray) -> Floats:
    return vectors[(vectors @ (weights @ vectors)).argmax()]
