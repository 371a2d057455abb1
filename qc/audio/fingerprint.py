"""Find a take that is sent again, even trimmed, louder, re-encoded or joined to others.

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
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from qc.audio.samples import FRAME, RATE, Floats, Mask
from qc.audio.spectra import BINS, HOP

Id = TypeVar("Id", bound=Hashable)

FORMAT = b"\x03"  # changes whenever codes stop being comparable with stored ones
KEY_BITS = 46
DOUBTFUL_BITS = 6
LANDMARK = np.dtype([("step", "<u4"), ("code", "<u8"), ("doubtful", "u1", DOUBTFUL_BITS)])
FLIPS = np.array([flip for flip in product((0, 1), repeat=DOUBTFUL_BITS) if sum(flip) <= 2]).T

# Matching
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
PAIRS_A_BLOCK = 2**19  # of codes, compared at once
MOST_FLIPPED = 4_096  # landmarks: more than the longest take has, by default

# Landmarks
STEP_S = HOP / RATE
# FFT bins of 62.5 Hz: 250 to 3,750 Hz, which every codec and phone keeps.
BAND_EDGES = np.array([4, 6, 8, 10, 12, 14, 16, 19, 22, 25, 29, 33, 38, 43, 48, 54, 60])
BANDS = len(BAND_EDGES) - 1
SMOOTHING = np.hanning(21)[1:-1].astype(np.float32)
ENVELOPE_SMOOTHING = np.hanning(15)[1:-1]
PEAK_RADIUS = 6  # steps
PATCH_RADIUS = 64
PATCH = 2 * PATCH_RADIUS + 1
FLOOR = 0.2  # of a patch's mean energy; below it, codecs and noise decide what is there
MIN_CHANGE = 10.0  # a steady sound has no shape but its noise
TIME_ORDERS = np.arange(1, 13)
BAND_ORDERS = np.arange(1, 7)
NUMBERS = 64
LANDMARKS_A_BLOCK = 256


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
        """Return the keys that the index stores, one for each landmark."""
        return sorted(set(self._keys().tolist()))

    def probe_keys(self) -> list[int]:
        """Return the keys to look up: each also with one or two of its least sure bits flipped.

        In hours of speech only some are flipped, spread evenly: one hit makes a candidate.
        """
        keys, some = self._keys(), slice(None, None, len(self.landmarks) // MOST_FLIPPED + 1)
        flips = (1 << self.landmarks["doubtful"][some].astype(np.int64)) @ FLIPS
        return sorted({*keys.tolist(), *(keys[some, None] ^ flips).ravel().tolist()})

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
    """Return the recordings worth verifying, likeliest first, from the rows that probes found."""
    votes = Counter(recording for _, recording in dict.fromkeys(hits))
    return [recording for recording, _ in votes.most_common(MAX_CANDIDATES)]


def overlap(a: Fingerprint, b: Fingerprint) -> Overlap | None:
    """Return the audio shared at one time offset, if there is too much of it for chance."""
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
    size = PAIRS_A_BLOCK // (len(others) + 1) + 1
    for start in range(0, len(codes), size):
        wrong_bits = np.bitwise_count(codes[start : start + size, None] ^ others)
        pairs.append(np.argwhere(wrong_bits <= MAX_WRONG_BITS) + np.array([start, 0]))
    return np.concatenate(pairs).T


def _cosines(orders: NDArray[np.intp], size: int) -> Floats:
    angles = np.outer(orders, np.arange(size) + 0.5) * np.pi / size
    return (np.cos(angles) * np.sqrt(2 / size)).astype(np.float32)


def _mixing() -> Floats:
    """Build the matrix that evens out the coefficients' sizes and gives them a fixed rotation.

    A lone syllable is one spectrum times one envelope, so unmixed its signs would fall into few
    patterns and unrelated takes would share keys.
    """
    evened = np.outer(BAND_ORDERS**0.75, 1 + TIME_ORDERS / 6).reshape(-1, 1)
    # RandomState's stream is frozen across numpy versions, as stored fingerprints need.
    rotation, triangle = np.linalg.qr(np.random.RandomState(0).normal(size=(len(evened), NUMBERS)))
    return (evened * rotation * np.sign(np.diag(triangle))).astype(np.float32)


OVER_TIME = _cosines(TIME_ORDERS, PATCH).T
OVER_TIME_SLOPE = np.gradient(OVER_TIME, axis=0)
OVER_BANDS = _cosines(BAND_ORDERS, BANDS)
MIXING = _mixing()


def band_energies(spectra: Floats) -> Floats:
    """Sum a block of spectra into energies shaped (steps, BANDS)."""
    power = np.square(spectra.reshape(-1, BINS)[:, : BAND_EDGES[-1]])
    return np.add.reduceat(power, BAND_EDGES[:-1], axis=1)


def find_landmarks(energies: Floats, voiced: Mask) -> tuple[NDArray[np.intp], Floats]:
    """Find the peaks of syllables. Return the step of each, and 64 numbers for the sound there.

    The numbers mix cosine-transform coefficients of a second of log band energies. Those that are
    constant in time are left out, so gain, equalisation and the speaker's timbre cancel.
    """
    steps, shapes = [np.empty(0, np.intp)], [np.empty((0, NUMBERS), np.float32)]
    if len(energies) > PATCH_RADIUS and voiced.any():
        peaks, fractions = _peaks(energies, voiced)
        patches = _patches(energies)
        for start in range(0, len(peaks), LANDMARKS_A_BLOCK):
            block = slice(start, start + LANDMARKS_A_BLOCK)
            shape = _shapes(patches[peaks[block]], fractions[block])
            changing = np.linalg.norm(shape, axis=1) > MIN_CHANGE
            steps.append(peaks[block][changing])
            shapes.append(shape[changing])
    return np.concatenate(steps), np.concatenate(shapes)


def _peaks(energies: Floats, voiced: Mask) -> tuple[NDArray[np.intp], Floats]:
    """Locate each peak of loudness as a step and a fraction, since a trim shifts the steps."""
    loudness = np.convolve(np.einsum("ij->i", np.sqrt(energies)), ENVELOPE_SMOOTHING, "same")
    highest = sliding_window_view(np.pad(loudness, PEAK_RADIUS), 2 * PEAK_RADIUS + 1).max(axis=1)
    peaks = np.flatnonzero((loudness == highest)[1:-1] & (loudness[1:-1] > loudness[:-2])) + 1
    peaks = peaks[voiced[np.minimum(peaks * HOP // FRAME, len(voiced) - 1)]]
    rise, fall = loudness[peaks] - loudness[peaks - 1], loudness[peaks] - loudness[peaks + 1]
    return peaks, ((rise - fall) / (rise + fall) / 2).astype(np.float32)


def _patches(energies: Floats) -> Floats:
    """Return a view of the smoothed energies around every step: (steps, BANDS, PATCH)."""
    padded = np.pad(energies, [(PATCH_RADIUS + len(SMOOTHING) // 2,) * 2, (0, 0)])
    smooth = np.stack([np.convolve(band, SMOOTHING, "valid") for band in padded.T])
    return sliding_window_view(smooth, PATCH, axis=1).transpose(1, 0, 2)


def _shapes(patches: Floats, fractions: Floats) -> Floats:
    floors = FLOOR * patches.mean(axis=(1, 2), keepdims=True)
    levels = np.log(patches + floors)
    # Shifting the cosines is the cheap way to centre a patch between two steps.
    over_time = OVER_TIME - fractions[:, None, None] * OVER_TIME_SLOPE
    coefficients = (OVER_BANDS @ levels @ over_time).reshape(len(patches), -1)
    return np.einsum("ij,jk->ik", coefficients, MIXING)  # `@` would wake BLAS's threads
