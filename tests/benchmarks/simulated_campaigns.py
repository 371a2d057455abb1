"""How false matches grow with a campaign. A simulation: nobody spoke these voices.

Each voice is drawn from a Gaussian fitted to the learners' prints of one gender. With some 33
speakers each, these span few dimensions, so the trend means more than the figures do.
"""

import numpy as np

from qc.speech.similarity import unit
from qc.speech.voice_matching import same_voice
from tests.benchmarks.same_voice_accuracy import accounts, whole
from tests.benchmarks.targets import cpu_seconds
from tests.benchmarks.voice_data import MODEL, SCALE

SIZES, USUAL_SIZE = (70, 250, 1_600, 16_000), 1_600
SECONDS, RING = 300, 45
COSINES = (0.99, 0.97, 0.95)  # between two accounts of one voice


def report(takes, voices, targets):
    gender = {take.speaker: take.gender for take in takes}
    real = [a for a in accounts(takes, voices, whole) if a.vector is not None]
    pools = [
        np.array([a.vector for a in real if gender[a.speaker] == name])
        for name in ("female", "male")
    ]
    random = np.random.default_rng(0)
    fixed = SCALE.same_print
    print(f"Simulated: speakers, honest flagged (at a fixed {fixed:.3f}), CPU s,")
    print(f"       and pairs / the ring found at cosines of {COSINES}")
    for size in SIZES:
        rows = []
        for _ in range(max(1, 4_000 // size)):
            honest = np.concatenate([_draw(pool, size // 2, random) for pool in pools])
            started = cpu_seconds()
            flagged = sum(len(g.members) for g in same_voice(honest, MODEL, [SECONDS] * size))
            spent = cpu_seconds() - started
            nearest = np.sort(honest[:500] @ honest.T, axis=1)[:, -2]
            found = [share for cosine in COSINES for share in _cheats(honest, cosine, random)]
            rows.append([flagged / size, np.mean(nearest >= fixed), spent, *found])
        ours, plain, spent, *found = np.mean(rows, axis=0)
        cheats = ("{:6.0%} /{:5.0%}" * len(COSINES)).format(*found)
        print(f"{size:>12,} {ours:7.2%} ({plain:5.1%}) {spent:6.2f} {cheats}")
        if size == USUAL_SIZE:
            targets.expect(ours <= 0.02, f"honest flagged among {size:,}: {ours:.2%} (target 2%)")


def _draw(pool, count, random):
    mixtures = random.normal(size=(count, len(pool))) / np.sqrt(len(pool) - 1)
    return unit(pool.mean(axis=0) + mixtures @ (pool - pool.mean(axis=0)))


def _cheats(honest, cosine, random):
    """The share found of ten voices on two accounts each, and of one voice's 45 accounts."""
    owners = random.choice(len(honest), 11, replace=False)
    sources = honest[np.repeat(owners, [RING] + [2] * 10)]
    drift = unit(random.normal(size=sources.shape)) * np.sqrt(1 / cosine - 1)
    prints = np.concatenate([unit(sources + drift), np.delete(honest, owners, axis=0)])
    found = [set(group.members) for group in same_voice(prints, MODEL, [SECONDS] * len(prints))]
    pairs = [any({row, row + 1} <= each for each in found) for row in range(RING, RING + 20, 2)]
    ring = max((len(each & set(range(RING))) for each in found), default=0)
    return np.mean(pairs), ring / RING
