"""Finds a take sent again, even trimmed, louder, re-encoded or joined to others.

A fingerprint is a 64-bit code for each landmark (about four a second of speech): the signs of
its 64 numbers. To find the copies of a recording:

    hits = (key, recording) rows of the index whose key is among fingerprint.probe_keys()
    for recording in candidates(hits): overlap(fingerprint, that recording's fingerprint)

and add the recording's own `index_keys()` to the index. Keys are positive and under 2**41, so
they need a 64-bit column. Both lists grow with the speech: look probes up in batches.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from qc.audio.landmarks import PATCH, STEP_S
from qc.audio.samples import Floats

Id = TypeVar("Id", bound=Hashable)

FORMAT = b"\x01"  # changes whenever codes stop being comparable with stored ones
KEY_BITS = 40
DOUBTFUL_BITS = 4
LANDMARK = np.dtype([("step", "<u4"), ("code", "<u8"), ("doubtful", "u1", DOUBTFUL_BITS)])
FLIPS = (np.arange(2**DOUBTFUL_BITS) >> np.arange(DOUBTFUL_BITS)[:, None]) & 1

MAX_CANDIDATES = 200
MAX_WRONG_BITS = 12
MIN_MATCHES = 7
MIN_MATCHES_OF_WHOLE = 3
MIN_SCORE = 0.5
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
        """What to look up: each key, with every combination of its least certain bits flipped."""
        flips = (1 << self.landmarks["doubtful"].astype(np.int64)) @ FLIPS
        return sorted(set((self._keys()[:, None] ^ flips).ravel().tolist()))

    def _keys(self) -> NDArray[np.int64]:
        return (self.landmarks["code"] % 2**KEY_BITS + 2**KEY_BITS).astype(np.int64)


@dataclass(frozen=True)
class Overlap:
    """Audio that two recordings share. `score` is the share of its landmarks that match."""

    seconds: float
    start_s: float
    other_start_s: float
    score: float


def candidates(hits: Iterable[tuple[int, Id]]) -> list[Id]:
    """The recordings worth verifying, likeliest first, from the rows that the probes found."""
    votes = Counter(recording for _, recording in dict.fromkeys(hits))
    return [recording for recording, _ in votes.most_common(MAX_CANDIDATES)]


def overlap(a: Fingerprint, b: Fingerprint) -> Overlap | None:
    """The audio shared at one time offset, if there is too much of it for chance."""
    steps, other_steps = (each.landmarks["step"].astype(np.int64) for each in (a, b))
    ours, theirs = _similar(a.landmarks["code"], b.landmarks["code"])
    if len(ours) < MIN_MATCHES_OF_WHOLE:
        return None
    offsets = other_steps[theirs] - steps[ours]
    ordered = np.sort(offsets)
    votes = np.searchsorted(ordered, ordered + 3, "right") - np.arange(len(ordered))
    lowest = ordered[votes.argmax()]
    aligned = (offsets >= lowest) & (offsets <= lowest + 3)
    ours, theirs = ours[aligned], theirs[aligned]
    matches = len(ours)
    score = matches / (min(ours[-1] - ours[0], theirs[-1] - theirs[0]) + 1)
    whole = matches >= max(MIN_MATCHES_OF_WHOLE, 0.7 * min(len(steps), len(other_steps)))
    if not whole and (matches < MIN_MATCHES or score < MIN_SCORE):
        return None
    return Overlap(
        seconds=round(float(steps[ours[-1]] - steps[ours[0]] + PATCH // 2) * STEP_S, 2),
        start_s=round(float(steps[ours[0]]) * STEP_S, 2),
        other_start_s=round(float(other_steps[theirs[0]]) * STEP_S, 2),
        score=round(float(score), 2),
    )


def _similar(codes: NDArray[np.uint64], others: NDArray[np.uint64]) -> NDArray[np.intp]:
    pairs = [np.empty((0, 2), np.intp)]
    for start in range(0, len(codes), BLOCK):
        wrong_bits = np.bitwise_count(codes[start : start + BLOCK, None] ^ others)
        pairs.append(np.argwhere(wrong_bits <= MAX_WRONG_BITS) + np.array([start, 0]))
    return np.concatenate(pairs).T
