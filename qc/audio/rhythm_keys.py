"""Turn a rhythm into index keys, and search an index of them for the take's copies.

A landmark is the onset of a syllable, about three a second. The 1.2 s around it are projected on
256 fixed directions, and its key names the four strongest, with their signs. A search stretches
each landmark to nine tempos at three pitches, and probes with every four of the six strongest.

Unrelated speech shares a key now and then. So each entry also has a code of the 3 s around it, by
which the hits are ranked, and only the best few recordings are loaded and compared.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from qc.audio.fingerprint import Overlap
from qc.audio.rhythm import (
    MIN_EVIDENCE,
    SEMITONES,
    SHAPES,
    Anchor,
    Envelope,
    Fit,
    Rhythm,
    fit,
    smoothed,
)
from qc.audio.samples import Floats

Integers = NDArray[np.int64]

# Landmarks
ONSET_SMOOTHING, ONSET_RADIUS = 9, 6  # frames
MIN_RISE = 0.02  # a steady sound has no onsets but its noise
STRETCHES = 1.05 ** np.arange(-4, 5)  # With half a step at each end, 0.8 to 1.25.
KEY_FRAMES, KEY_ORDERS = 120, 14
CODE_FRAMES, CODE_ORDERS = 300, 20
REACH = 190  # frames: half of the longest window at its widest

# Keys
DIRECTIONS, KEY_DIRECTIONS, PROBED_DIRECTIONS = 256, 4, 6
KEY_BITS = 36
CODE_BITS = 63

# Searching
LANDMARKS_A_BLOCK = 64  # About 20 s of speech. Memory and comparisons are bounded for each block.
MAX_WRONG_BITS = 24
MAX_CANDIDATES = 20
MAX_ANCHORS = 2


class Index(Protocol):
    """The rhythms of other recordings, each under a number."""

    def hits(self, keys: list[int]) -> Sequence[Sequence[int]]:
        """Return (key, frame, code, recording) for every entry that has one of these keys."""

    def envelopes(self, recordings: Collection[int]) -> Mapping[int, Envelope]:
        """Return the envelopes of those of these recordings that are still there."""


def index_entries(rhythm: Rhythm) -> Integers:
    """Return the rows that an index stores: (key, frame, code) for each landmark."""
    rows = [np.empty((0, 3), np.int64)]
    for frames in _landmark_blocks(rhythm):
        projections, codes = _describe(rhythm.shapes[:1], frames, STRETCHES == 1)
        rows.append(np.column_stack([_keys(projections, KEY_DIRECTIONS), frames, codes]))
    entries = np.concatenate(rows)
    return entries[np.unique(entries[:, 0], return_index=True)[1]]


def probe_keys(rhythm: Rhythm) -> Iterator[dict[int, int]]:
    """Yield the keys that a copy's original may have, each with the frame of a landmark for it.

    They come for a block of landmarks at a time.
    """
    for frames in _landmark_blocks(rhythm):
        probes = _probes(rhythm, frames)[0]
        keys, places = np.unique(probes, return_index=True)
        landmarks = places // (probes.shape[1] * len(STRETCHES)) % len(frames)
        yield dict(zip(keys.tolist(), frames[landmarks].tolist(), strict=True))


def find_copies(
    rhythm: Rhythm, index: Index, progress: Callable[[], None] | None = None
) -> dict[int, Overlap]:
    """Return the indexed recordings that share audio with this take, and what they share."""
    fits = best_fits(rhythm, index, progress)
    return {other: it.overlap for other, it in fits.items() if it.evidence >= MIN_EVIDENCE}


def best_fits(
    rhythm: Rhythm, index: Index, progress: Callable[[], None] | None = None
) -> dict[int, Fit]:
    """Return how well the take fits each recording that the index suggests."""
    pitches = [rhythm.syllables(pitch) for pitch in range(len(SEMITONES))]
    best: dict[int, Fit] = {}
    for frames in _landmark_blocks(rhythm):
        likely = _candidates(rhythm, frames, index)
        found = {other for other, it in best.items() if it.evidence >= MIN_EVIDENCE}
        for other, envelope in index.envelopes(likely.keys() - found).items():
            fits = [fit(pitches, envelope, anchor) for anchor in likely[other]]
            best[other] = max([*fits, best.get(other, fits[0])], key=lambda it: it.evidence)
        if progress:
            progress()
    return best


def _candidates(rhythm: Rhythm, frames: Integers, index: Index) -> dict[int, list[Anchor]]:
    """Probe the index with some landmarks. Return the likeliest recordings, and where to look."""
    probes, codes = _probes(rhythm, frames)
    order = probes.argsort(axis=None)
    ordered = probes.ravel()[order]
    hits = np.array(index.hits(ordered[np.diff(ordered, prepend=-1) > 0].tolist()), np.int64)
    keys, other_frames, other_codes, others = hits.reshape(-1, 4).T
    # Several stretches and pitches may have made the same probe: pair each with the hit.
    starts = np.searchsorted(ordered, keys)
    counts = np.searchsorted(ordered, keys, "right") - starts
    hit = np.repeat(np.arange(len(keys)), counts)
    view = order[np.arange(len(hit)) + (starts + counts - counts.cumsum())[hit]] // probes.shape[1]
    wrong_bits = np.bitwise_count(codes[view] ^ other_codes[hit])
    close = np.flatnonzero(wrong_bits < MAX_WRONG_BITS)
    close = close[wrong_bits[close].argsort(kind="stable")]
    close = close[
        np.sort(np.unique(hit[close], return_index=True)[1])
    ]  # Each hit's best, in order.
    recordings, which = np.unique(others[hit[close]], return_inverse=True)
    votes = np.bincount(which, np.square(MAX_WRONG_BITS - wrong_bits[close].astype(float)))
    chosen = recordings[np.argsort(-votes, kind="stable")[:MAX_CANDIDATES]]
    anchors = defaultdict(list)
    for n in close[np.isin(others[hit[close]], chosen)]:
        landmark, stretch = divmod(view[n], len(STRETCHES))
        anchor = Anchor(
            frames[landmark % len(frames)], int(other_frames[hit[n]]), STRETCHES[stretch]
        )
        anchors[int(others[hit[n]])].append(anchor)
    return {other: each[:MAX_ANCHORS] for other, each in anchors.items()}


def _probes(rhythm: Rhythm, frames: Integers) -> tuple[Integers, Integers]:
    """Return the keys to probe with, and the code, of each pitch, landmark and stretch."""
    projections, codes = _describe(rhythm.shapes, frames, STRETCHES > 0)
    return _keys(projections, PROBED_DIRECTIONS), codes


def _landmark_blocks(rhythm: Rhythm) -> list[Integers]:
    """Return the frames at which loudness rises most steeply, a block at a time."""
    loudness = smoothed(rhythm.shapes[0, :, :1], ONSET_SMOOTHING)[:, 0]
    rise = np.diff(loudness, prepend=loudness[0])
    steepest = sliding_window_view(np.pad(rise, ONSET_RADIUS), 2 * ONSET_RADIUS + 1).max(axis=1)
    frames = np.flatnonzero((rise == steepest) & (rise > MIN_RISE) & rhythm.voiced)
    return [frames[at : at + LANDMARKS_A_BLOCK] for at in range(0, len(frames), LANDMARKS_A_BLOCK)]


def _cosines(frames: int, orders: int) -> Floats:
    """Build a cosine transform over a window at each stretch: (STRETCHES, 2 REACH + 1, orders)."""
    places = (np.arange(-REACH, REACH + 1) / frames / STRETCHES[:, None])[..., None]
    taper = np.clip(5 - 10 * np.abs(places), 0, 1)
    order = np.arange(1, orders + 1)
    # Quick movements are smaller, so they are scaled up to count alike.
    return (np.cos((places + 0.5) * order * np.pi) * taper * (order + 2) ** 0.8).astype(np.float32)


def _directions(numbers: int, count: int) -> Floats:
    """Draw unit vectors that are spread evenly over a space of so many numbers."""
    # RandomState's stream is frozen across numpy versions, as stored keys need.
    size = max(numbers, count)
    rotation, triangle = np.linalg.qr(np.random.RandomState(1).normal(size=(size, size)))
    directions = (rotation * np.sign(np.diag(triangle)))[:numbers, :count]
    return (directions / np.linalg.norm(directions, axis=0)).astype(np.float32)


KEY_COSINES, CODE_COSINES = _cosines(KEY_FRAMES, KEY_ORDERS), _cosines(CODE_FRAMES, CODE_ORDERS)
KEY_MIXING = _directions(SHAPES * KEY_ORDERS, DIRECTIONS)
CODE_MIXING = _directions(SHAPES * CODE_ORDERS, CODE_BITS)


def _describe(
    shapes: Floats, frames: Integers, stretches: NDArray[np.bool_]
) -> tuple[Floats, Integers]:
    """Return the projections and the code of each pitch, landmark and stretch, in that order."""
    start, end = frames[0] - REACH, frames[-1] + REACH + 1
    beyond = max(-start, 0), max(end - shapes.shape[1], 0)
    part = np.pad(shapes[:, max(start, 0) : end], [(0, 0), beyond, (0, 0)])
    patches = sliding_window_view(part, 2 * REACH + 1, axis=1)[:, frames - frames[0]]
    patches = patches.reshape(-1, 1, SHAPES, 2 * REACH + 1)
    # Stacks of small products, since one large one would wake BLAS's threads.
    near, wide = (
        (patches @ cosines[stretches]).reshape(len(patches), -1, len(mixing)) @ mixing
        for cosines, mixing in [(KEY_COSINES, KEY_MIXING), (CODE_COSINES, CODE_MIXING)]
    )
    return near.reshape(-1, DIRECTIONS), ((wide > 0) @ (1 << np.arange(CODE_BITS))).ravel()


def _keys(projections: Floats, among: int) -> Integers:
    """Return each row's keys: every choice of KEY_DIRECTIONS among its strongest directions."""
    strongest = np.sort(np.argpartition(-np.abs(projections), among - 1)[:, :among])
    signed = 2 * strongest + (np.take_along_axis(projections, strongest, axis=1) > 0)
    choices = list(combinations(range(among), KEY_DIRECTIONS))
    return signed[:, choices] @ (2 * DIRECTIONS) ** np.arange(KEY_DIRECTIONS)
