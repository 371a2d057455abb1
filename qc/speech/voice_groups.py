"""Finds one voice on several accounts.

A fixed threshold would flag more honest speakers as a campaign grew, since everyone's nearest
stranger gets nearer. So a pair's distance is set against the distance to each one's nearest
strangers, which shrinks in step. A pair's score is 1 minus that ratio, at most 1.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from qc.audio.samples import Floats
from qc.speech.speaker_models.scales import Scale, scale_of
from qc.speech.vectors import unit

BLOCK = 256
NEIGHBOURS = 256  # one voice on more accounts than this would become its own cohort
STRANGERS = 16
PRIOR_SPEAKERS = 60  # a cohort of this size counts for as much as the model's usual figure
SUSPECT = 1.3  # neighbours within this multiple of a match's distance are not counted as strangers
ROUNDS = 8

Pair = tuple[int, int, float]


@dataclass(frozen=True)
class Group:
    members: list[int]  # row numbers
    score: float  # the mean of its pairs' scores
    pairs: list[Pair]  # those that match, best first


def same_voice(
    prints: ArrayLike, model: str, seconds: Sequence[float] | None = None
) -> list[Group]:
    """Best first; nobody is in two groups. Without `seconds`, each print is taken to be long."""
    return groups(matches(prints, scale_of(model), seconds))


def matches(prints: ArrayLike, scale: Scale, seconds: Sequence[float] | None) -> list[Pair]:
    """The pairs (i < j) that match, best first."""
    rows = unit(prints)
    if rows.ndim < 2 or len(rows) < 2:
        return []
    if seconds is not None:
        rows = rows * scale.allowance(seconds)[:, None].astype(np.float32)
    neighbours, distances = _nearest(rows)
    crowd = _distance_to_strangers(distances, scale)
    scores = 1 - distances / ((crowd[:, None] + crowd[neighbours]) / 2)
    one, rank = np.nonzero(scores >= 1 - scale.match_ratio)
    found = zip(
        one.tolist(), neighbours[one, rank].tolist(), scores[one, rank].tolist(), strict=True
    )
    best = {(min(i, j), max(i, j)): round(score, 3) for i, j, score in found}
    return sorted(((i, j, score) for (i, j), score in best.items()), key=lambda p: (-p[2], p))


def groups(pairs: list[Pair]) -> list[Group]:
    """Two groups join only if half the pairs between them match, so lookalikes form no chain."""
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
    """Each row's neighbours, nearest first, and 1 minus their similarity."""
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
    """Starts by suspecting every close neighbour, so that a voice's own accounts cannot hide it."""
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
