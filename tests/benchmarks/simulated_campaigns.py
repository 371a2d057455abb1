"""How false matches grow with a campaign. A simulation: nobody spoke these voices.

Each voice is drawn from a Gaussian fitted to the real prints of one gender. With some 33 speakers
each, these span few dimensions, so the trend means more than the figures do.
"""

import numpy as np

from qc.speech.similarity import GE2E, GE2E_SCALE, unit
from qc.speech.voice_matching import same_voice
from tests.benchmarks.same_voice_accuracy import accounts, whole
from tests.benchmarks.targets import cpu_seconds

SIZES = (70, 250, 1_000, 4_000, 16_000)
SECONDS, RING, SESSION_COSINE = 300, 45, 0.95


def report(takes, voices):
    gender = {take.speaker: take.gender for take in takes}
    real = [a for a in accounts(takes, voices, whole) if a.vector is not None]
    pools = [
        np.array([a.vector for a in real if gender[a.speaker] == name])
        for name in ("female", "male")
    ]
    random = np.random.default_rng(0)
    fixed = 1 - GE2E_SCALE.match_ratio * (1 - GE2E_SCALE.strangers)
    print(f"Simulated: speakers, honest flagged (at a fixed {fixed:.2f}), pairs, ring found, CPU s")
    for size in SIZES:
        rows = []
        for _ in range(max(1, 4_000 // size)):
            honest = np.concatenate([_draw(pool, size // 2, random) for pool in pools])
            started = cpu_seconds()
            flagged = sum(len(g.members) for g in same_voice(honest, GE2E, [SECONDS] * size))
            spent = cpu_seconds() - started
            nearest = np.sort(honest[:500] @ honest.T, axis=1)[:, -2]
            rows.append(
                [flagged / size, np.mean(nearest >= fixed), *_cheats(honest, random), spent]
            )
        ours, plain, pairs, ring, spent = np.mean(rows, axis=0)
        print(f"{size:>12,} {ours:7.2%} ({plain:5.1%}) {pairs:6.0%} {ring:6.0%} {spent:6.2f}")


def _draw(pool, count, random):
    mixtures = random.normal(size=(count, len(pool))) / np.sqrt(len(pool) - 1)
    return unit(pool.mean(axis=0) + mixtures @ (pool - pool.mean(axis=0)))


def _cheats(honest, random):
    """The share found of ten voices on two accounts each, and of one voice's 45 accounts."""
    owners = random.choice(len(honest), 11, replace=False)
    sources = honest[np.repeat(owners, [RING] + [2] * 10)]
    drift = unit(random.normal(size=sources.shape)) * np.sqrt(1 / SESSION_COSINE - 1)
    prints = np.concatenate([unit(sources + drift), np.delete(honest, owners, axis=0)])
    found = [set(group.members) for group in same_voice(prints, GE2E, [SECONDS] * len(prints))]
    pairs = [any({row, row + 1} <= each for each in found) for row in range(RING, RING + 20, 2)]
    ring = max((len(each & set(range(RING))) for each in found), default=0)
    return np.mean(pairs), ring / RING
