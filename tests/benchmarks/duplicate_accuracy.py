"""How many altered copies are found, how many honest clips are not, and what a full index costs."""

import math
import time
from collections import Counter
from itertools import combinations

import numpy as np

from qc.audio.fingerprint import KEY_BITS, Fingerprint, overlap
from qc.audio.samples import RATE
from tests.qc.sounds import (
    aac,
    decoded,
    encoded,
    fingerprint,
    found,
    hiss,
    louder,
    measure,
    mp3,
    opus,
    under_noise,
)

RECORDINGS = 380_000
TAKE_S = 16
RATES = (13_000, 14_500, 16_000, 17_600, 19_500)


def five_seconds_of_speech(clip, random):
    """The shortest copy that must be found, cut at any sample."""
    voiced = np.concatenate(
        [np.arange(round(start * RATE), round(end * RATE)) for start, end in measure(clip).speech]
    )
    first = random.integers(len(voiced) - 5 * RATE + 1)
    return clip[voiced[first] : voiced[first + 5 * RATE - 1]]


def copies(clip, others, random):
    part = five_seconds_of_speech(clip, random)
    before, after = (others[n] for n in random.choice(len(others), 2))
    return {
        "whole, 10 dB louder, Opus 32k": decoded(opus(louder(clip, 10), 32_000)),
        "trimmed": part,
        "trimmed, 10 dB louder": louder(part, 10),
        "trimmed, 15 dB louder": louder(part, 15),
        "trimmed, 20 dB quieter, Opus 12k": decoded(opus(louder(part, -20), 12_000)),
        "trimmed, AAC 32k": decoded(aac(part, 32_000)),
        "trimmed, MP3 32k": decoded(mp3(part)),
        "trimmed, hiss at 15 dB": under_noise(part, hiss(10), 15),
        "trimmed, joined, Opus 24k": decoded(opus(np.concatenate([before, part, after]))),
    }


def recall(targets, clips):
    random = np.random.default_rng(0)
    originals = [clip for clip in clips if measure(clip).voiced_s > 5]
    others = [clip for clip in clips if measure(clip).voiced_s <= 5]
    as_later, as_earlier = Counter(), Counter()
    for clip in originals:
        original = fingerprint(clip)
        for name, samples in copies(clip, others, random).items():
            copy = fingerprint(samples)
            as_later[name] += found(original, copy)
            as_earlier[name] += found(copy, original)
    print(f"       of {len(originals)} copies, found when sent second / when sent first:")
    for name in as_later:
        print(f"         {name:34}{as_later[name]:4} /{as_earlier[name]:4}")
    share = min(as_later.total(), as_earlier.total()) / len(as_later) / len(originals)
    targets.expect(share >= 0.98, f"{share:.1%} of copies found, in the worse direction (98%)")


def chance_of_equal_keys(clips):
    """Too rare to count, so extrapolated from the keys of different clips that nearly agree.

    Each clip is heard at five speeds, for 25 times as many pairs.
    """
    speeds = [[decoded(encoded(clip, rate=r, source_rate=r)) for r in RATES] for clip in clips]
    keys = [
        np.array([k for clip in same for k in fingerprint(clip).index_keys()]) for same in speeds
    ]
    counts = sum(
        np.bincount(np.bitwise_count(a[:, None] ^ b).ravel(), minlength=KEY_BITS + 1)
        for a, b in combinations(keys, 2)
    )
    print(f"       of {counts.sum():,} pairs of keys, 0 to 4 bits apart: {counts[:5].tolist()}")
    distances = np.flatnonzero(counts >= 3)[:3]
    density = [counts[d] / counts.sum() / math.comb(KEY_BITS, d) for d in distances]
    return 2 ** np.polyfit(distances, np.log2(density), 1)[-1]


def index_cost(prints, clips):
    seconds = sum(map(len, clips)) / RATE
    keys, probes, size = (
        sum(len(part(each)) for each in prints) * TAKE_S / seconds
        for part in (Fingerprint.index_keys, Fingerprint.probe_keys, Fingerprint.to_bytes)
    )
    print(f"       a {TAKE_S} s take: {keys:.0f} keys, {probes:.0f} probes, {size:.0f} bytes")
    chance = chance_of_equal_keys(clips)
    print(
        f"       at {RECORDINGS:,} takes: {RECORDINGS * keys / 1e6:.0f} million rows, about "
        f"{probes * keys * RECORDINGS * chance:.0f} chance hits a take "
        f"(keys agree once in 2^{-math.log2(chance):.0f})"
    )


def run(targets, clips):
    recall(targets, clips)
    prints = [fingerprint(clip) for clip in clips]
    pairs = list(combinations(prints, 2))
    before = time.process_time()
    wrong = sum(overlap(a, b) is not None for a, b in pairs)  # every pair, with no index to help
    each = (time.process_time() - before) / len(pairs)
    figure = (
        f"{wrong} of {len(pairs):,} pairs of different clips match (0); {each * 1e6:.0f} us each"
    )
    targets.expect(not wrong, figure)
    index_cost(prints, clips)
