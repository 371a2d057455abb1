"""Compare embeddings between takes and between speakers. This needs only numpy.

`voice_changed` has the evidence:
  similarity      of the take to the speaker's usual voice, where 1 is the same
  limit           the similarity under which a take is noted
  compared_takes  how many of their other takes make up the usual voice
  compared_s      the seconds of speech in those

`same_voice` gives groups, not findings.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from qc.audio.samples import Floats
from qc.rules import Finding
from qc.speech.similarity import Scale, cluster, scale_of, unit

MIN_SPEECH_S = 2.0
USUAL_FILE_S = 5.0
STRAY = 2.5  # times the distance of the typical take's close neighbours

Embeddings = Sequence[Floats | None]

BLOCK = 256
NEIGHBOURS = 256  # one voice on more accounts than this would become its own cohort
STRANGERS = 16
PRIOR_SPEAKERS = 60  # a cohort of this size counts for as much as the model's usual figure
SUSPECT = 1.3  # neighbours within this multiple of a match's distance are not counted as strangers
ROUNDS = 8

Pair = tuple[int, int, float]


def voice_print(embeddings: Embeddings, seconds: Sequence[float]) -> Floats | None:
    """Average one speaker's takes into their usual voice, without those that stray far from it."""
    present, vectors = _present(embeddings)
    weights = np.asarray(seconds, float)[present]
    if weights.sum() < MIN_SPEECH_S:
        return None
    if len(present) > 2:
        distances = (1 - vectors @ _typical(vectors, weights)).clip(1e-3)
        close = np.sort(distances)[1 + (len(present) - 1) // 3]
        weights = weights * (distances <= STRAY * close)
    return unit(weights @ vectors)


def voice_changed(
    embeddings: Embeddings, seconds: Sequence[float], model: str
) -> list[Finding | None]:
    """Flag each of one speaker's takes that is not in the voice heard most in the rest."""
    limit = scale_of(model).changed
    return [
        Finding("voice_changed", False, {**figures, "limit": limit})
        if figures and figures["similarity"] < limit
        else None
        for figures in similarity_to_usual(embeddings, seconds, model)
    ]


def similarity_to_usual(
    embeddings: Embeddings, seconds: Sequence[float], model: str
) -> list[dict[str, float] | None]:
    """Compare each take with the speaker's usual voice. None where either has too little speech."""
    scale = scale_of(model)
    found: list[dict[str, float] | None] = [None] * len(embeddings)
    present, vectors = _present(embeddings)
    if len(present) < 2:
        return found
    weights = np.asarray(seconds, float)[present]
    allowed = vectors * scale.allowance(weights)[:, None]
    labels = np.array(cluster(allowed, scale.changed, weights.clip(1e-3)))
    usual = weights * (labels == np.bincount(labels, weights).argmax())
    total = usual @ vectors
    for row, take in enumerate(present):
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
    """Give the files that seem to hold one voice the same id, from 0. `seconds` makes it surer."""
    present, vectors = _present(embeddings)
    scale = scale_of(model)
    lengths = (
        np.full(len(present), USUAL_FILE_S) if seconds is None else np.asarray(seconds)[present]
    )
    labels = (
        cluster(vectors * scale.allowance(lengths)[:, None], scale.same_file) if present else []
    )
    ids = dict(zip(present, labels, strict=True))
    return [ids.get(row) for row in range(len(embeddings))]


def _present(embeddings: Embeddings) -> tuple[list[int], Floats]:
    present = [row for row, embedding in enumerate(embeddings) if embedding is not None]
    return present, unit([embedding for embedding in embeddings if embedding is not None])


def _typical(vectors: Floats, weights: np.ndarray) -> Floats:
    return vectors[(vectors @ (weights @ vectors)).argmax()]


@dataclass(frozen=True)
class Group:
    members: list[int]  # row numbers
    score: float  # the mean of its pairs' scores
    pairs: list[Pair]  # those that match, best first


def same_voice(
    prints: ArrayLike, model: str, seconds: Sequence[float] | None = None
) -> list[Group]:
    """Group the accounts that share a voice, best group first. Nobody is in two groups.

    Without `seconds`, each print is taken to be long.

    A fixed threshold would flag more honest speakers as a campaign grew, since everyone's nearest
    stranger gets nearer. So a pair's distance is set against the distance to each one's nearest
    strangers, which shrinks in step. A pair's score is 1 minus that ratio, at most 1.

    A shared room and phone bring strangers closer however small the campaign is, so a pair must
    also reach a fixed similarity.
    """
    return groups(matches(prints, scale_of(model), seconds))


def matches(prints: ArrayLike, scale: Scale, seconds: Sequence[float] | None) -> list[Pair]:
    """Return the pairs (i < j) that match, best first."""
    rows = unit(prints)
    if rows.ndim < 2 or len(rows) < 2:
        return []
    if seconds is not None:
        rows = rows * scale.allowance(seconds)[:, None].astype(np.float32)
    neighbours, distances = _nearest(rows)
    crowd = _distance_to_strangers(distances, scale)
    scores = 1 - distances / ((crowd[:, None] + crowd[neighbours]) / 2)
    one, rank = np.nonzero((scores >= 1 - scale.match_ratio) & (distances <= 1 - scale.same_print))
    found = zip(
        one.tolist(), neighbours[one, rank].tolist(), scores[one, rank].tolist(), strict=True
    )
    best = {(min(i, j), max(i, j)): round(score, 3) for i, j, score in found}
    return sorted(((i, j, score) for (i, j), score in best.items()), key=lambda p: (-p[2], p))


def groups(pairs: list[Pair]) -> list[Group]:
    """Join matching pairs into groups.

    Two groups join only if half the pairs between them match, so lookalikes form no chain.
    """
    linked = defaultdict(set)
    for i, j, _ in pairs:
        linked[i].add(j)
        linked[j].add(i)
    home = {row: frozenset([row]) for row in linked}
    refused = set()
    for i, j, _ in pairs:
        ours, theirs = home[i], home[j]
        if ours is theirs or (ours, theirs) in refused:
            continue
        if 2 * sum(len(linked[row] & theirs) for row in ours) >= len(ours) * len(theirs):
            home.update(dict.fromkeys(joined := ours | theirs, joined))
        else:
            refused.add((ours, theirs))
    inside = defaultdict(list)
    for pair in pairs:
        if home[pair[0]] is home[pair[1]]:
            inside[home[pair[0]]].append(pair)
    found = [
        Group(sorted(members), round(sum(score for *_, score in own) / len(own), 3), own)
        for members, own in inside.items()
    ]
    return sorted(found, key=lambda group: (-group.score, -len(group.members)))


def _nearest(rows: Floats) -> tuple[np.ndarray, Floats]:
    """Return each row's neighbours, nearest first, and 1 minus their similarity."""
    count = min(NEIGHBOURS, len(rows) - 1)
    neighbours = np.empty((len(rows), count), np.int32)
    distances = np.empty((len(rows), count), np.float32)
    for start in range(0, len(rows), BLOCK):
        block = slice(start, start + BLOCK)
        apart = 1 - rows[block] @ rows.T
        np.fill_diagonal(apart[:, start:], np.inf)
        near = np.argpartition(apart, count - 1, axis=1)[:, :count]
        near = np.take_along_axis(near, np.take_along_axis(apart, near, 1).argsort(axis=1), 1)
        neighbours[block], distances[block] = near, np.take_along_axis(apart, near, 1).clip(0)
    return neighbours, distances


def _distance_to_strangers(distances: Floats, scale: Scale) -> Floats:
    """Estimate each speaker's distance to their nearest strangers.

    Every close neighbour starts as a suspect, so that a voice's own accounts cannot hide it.
    """
    speakers, count = distances.shape
    usual = 1 - scale.strangers
    crowd = np.full(speakers, usual, np.float32)
    for _ in range(ROUNDS if count >= STRANGERS else 0):
        suspects = (distances < SUSPECT * scale.match_ratio * crowd[:, None]).sum(axis=1)
        ranks = suspects.clip(max=count - STRANGERS)[:, None] + np.arange(STRANGERS)
        measured = np.take_along_axis(distances, ranks, 1).mean(axis=1)
        cohort = speakers - 1 - suspects
        trust = np.where(cohort >= STRANGERS, cohort / (cohort + PRIOR_SPEAKERS), 0)
        crowd = (trust * measured + (1 - trust) * usual).astype(np.float32)
    return crowd
