"""Finds a take sent again, even trimmed, louder, re-encoded or joined to others.

A fingerprint is a 64-bit code for each landmark (about four a second of speech): the signs of
its 64 numbers. To find the copies of a recording:

    hits = (key, recording) rows of the index whose key is among fingerprint.probe_keys()
    for recording in candidates(hits): overlap(fingerprint, that recording's fingerprint)

and add the recording's own `index_keys()` to the index. Keys are positive and under 2**47, so
they need a 64-bit column. Both lists grow with the speech: look probes up in batches.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import product
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from qc.audio.landmarks import STEP_S
from qc.audio.samples import Floats, Mask

Id = TypeVar("Id", bound=Hashable)

FORMAT = b"\x03"  # changes whenever codes stop being comparable with stored ones
KEY_BITS = 46
DOUBTFUL_BITS = 6
LANDMARK = np.dtype([("step", "<u4"), ("code", "<u8"), ("doubtful", "u1", DOUBTFUL_BITS)])
FLIPS = np.array([flip for flip in product((0, 1), repeat=DOUBTFUL_BITS) if sum(flip) <= 2]).T

MAX_CANDIDATES = 200
CHANCE_WRONG_BITS = 32
MAX_WRONG_BITS = 15
JITTER_STEPS = 3
MIN_MATCHES = 8  # about two seconds of speech
MIN_SCORE = 0.77
MIN_MATCHES_IF_DISTORTED = 12
MIN_MATCHES_OF_WHOLE = 3
LONG_GAP_S = 10
MOST = 0.7
BLOCK = 256


@dataclass(frozen=True, eq=False)
class Fingerprint:
    landmarks: NDArray[np.void]

    @classmethod
    def of(cls, steps: NDArray[np.intp], shapes: Floats) -> Self:
        landmarks = np.empty(len(steps), LANDMARK)
        landmarks["step"] = steps
        signs = np.packbits(np.ascontiguousarray(shapes > 0), axis=1, bitorder="little")
        landmarks["code"] = signs.view("<u8").ravel()
        landmarks["doubtful"] = np.abs(shapes[:, :KEY_BITS]).argsort(axis=1)[:, :DOUBTFUL_BITS]
        return cls(landmarks)

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview) -> Self:
        if bytes(stored[:1]) != FORMAT:
            raise ValueError("This fingerprint is in another format: check its recording again.")
        return cls(np.frombuffer(bytes(stored[1:]), LANDMARK))

    def to_bytes(self) -> bytes:
        return FORMAT + self.landmarks.tobytes()

    def index_keys(self) -> list[int]:
        """What the index stores: one key a landmark."""
        return sorted(set(self._keys().tolist()))

    def probe_keys(self) -> list[int]:
        """What to look up: each key, also with one or two of its least certain bits flipped."""
        flips = (1 << self.landmarks["doubtful"].astype(np.int64)) @ FLIPS
        return sorted(set((self._keys()[:, None] ^ flips).ravel().tolist()))

    def _keys(self) -> NDArray[np.int64]:
        return (self.landmarks["code"] % 2**KEY_BITS + 2**KEY_BITS).astype(np.int64)


@dataclass(frozen=True)
class Overlap:
    """Audio that two recordings share. `score` runs from 0 (chance) to 1 (identical)."""

    seconds: float
    start_s: float
    other_start_s: float
    score: float
    unmatched_s: float = 0  # Of `seconds`: long stretches in which nothing matches.


def candidates(hits: Iterable[tuple[int, Id]]) -> list[Id]:
    """The recordings worth verifying, likeliest first, from the rows that the probes found."""
    votes = Counter(recording for _, recording in dict.fromkeys(hits))
    return [recording for recording, _ in votes.most_common(MAX_CANDIDATES)]


def overlap(a: Fingerprint, b: Fingerprint) -> Overlap | None:
    """The audio shared at one time offset, if there is too much of it for chance."""
    ours, theirs = _similar(a.landmarks["code"], b.landmarks["code"])
    if len(ours) < MIN_MATCHES_OF_WHOLE:
        return None
    steps, other_steps = (each.landmarks["step"].astype(np.int64) for each in (a, b))
    aligned = _at_commonest(other_steps[theirs] - steps[ours])
    ours, theirs = ours[aligned], theirs[aligned]
    wrong_bits = np.bitwise_count(a.landmarks["code"][ours] ^ b.landmarks["code"][theirs])
    score = 1 - float(wrong_bits.mean()) / CHANCE_WRONG_BITS
    matches = len(ours)
    spanned = min(ours[-1] - ours[0], theirs[-1] - theirs[0]) + 1
    # Someone who says the same words again is neither this alike nor this long in step.
    alike = score >= MIN_SCORE and matches >= MIN_MATCHES
    in_step = matches >= max(MIN_MATCHES_IF_DISTORTED, MOST * spanned)
    # A take too short for either is a copy only if most of it is nearly exact.
    exact = np.count_nonzero(wrong_bits <= MAX_WRONG_BITS // 2)
    whole = exact >= max(MIN_MATCHES_OF_WHOLE, MOST * min(len(steps), len(other_steps)))
    if not (alike or in_step or whole):
        return None
    gaps_s = np.diff(steps[ours]) * STEP_S
    return Overlap(
        seconds=round(float(steps[ours[-1]] - steps[ours[0]]) * STEP_S, 2),
        start_s=round(float(steps[ours[0]]) * STEP_S, 2),
        other_start_s=round(float(other_steps[theirs[0]]) * STEP_S, 2),
        score=round(score, 2),
        unmatched_s=round(float(gaps_s[gaps_s > LONG_GAP_S].sum()), 2),
    )


def _at_commonest(offsets: NDArray[np.int64]) -> Mask:
    ordered = np.sort(offsets)
    votes = np.searchsorted(ordered, ordered + JITTER_STEPS, "right") - np.arange(len(ordered))
    lowest = ordered[votes.argmax()]
    return (offsets >= lowest) & (offsets <= lowest + JITTER_STEPS)


def _similar(codes: NDArray[np.uint64], others: NDArray[np.uint64]) -> NDArray[np.intp]:
    pairs = [np.empty((0, 2), np.intp)]
    for start in range(0, len(codes), BLOCK):
        wrong_bits = np.bitwise_count(codes[start : start + BLOCK, None] ^ others)
        pairs.append(np.argwhere(wrong_bits <= MAX_WRONG_BITS) + np.array([start, 0]))
    return np.concatenate(pairs).T
