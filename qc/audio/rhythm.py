"""Measure a take's rhythm, and compare it with another's at any speed and pitch.

The rhythm is how the spectrum's broad shape moves from syllable to syllable. A change of tempo
stretches it, a change of pitch moves it to other bands, and a loudspeaker blurs it a little. A take
is stored as one `Envelope`. The take that is searched for is measured at three pitches, and
stretched until it fits.

An envelope can be partly understood as speech, so it is personal data.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from qc.audio.fingerprint import Overlap
from qc.audio.samples import FRAME, FRAMES_PER_S, RATE, Clip, Floats, Mask, Samples

FORMAT = b"\x01"  # changes whenever envelopes or keys stop being comparable with stored ones

# Measuring
WINDOW = 512
FRAMES_A_BLOCK = 80  # A larger product would wake BLAS's threads.
SEMITONES = (0, -3, 3)  # Each covers a semitone and a half either way, and somewhat more.
BANDS, LOWEST_HZ, HIGHEST_HZ = 12, 300, 3_600
SHAPES = 6  # Cosines across the bands: loudness, tilt, and finer ones.
ECHO, ECHO_FRAMES = 2.0, 10  # The strength and decay of the echo that every take is given.
FLOOR = 0.15  # of a band's mean energy; below it, noise decides what is there
MEAN_FRAMES, PHRASE_FRAMES, SYLLABLE_FRAMES = 151, 101, 61
MARGIN_FRAMES = 5  # Kept on each side of speech.
STRIDE = 2  # An envelope keeps every second frame,
STEPS_A_UNIT = 16  # as one byte for each shape.

# Comparing
RADII_S = (1, 2, 4, 8, 16, 32, 64)
NUDGES = np.arange(-3, 4) * 1.2  # frames
PIECE = 20  # rows of an envelope: 0.4 s
CHANCE = 0.55  # A piece that correlates less than this counts against a copy.
MOST_ALIKE = 0.95
# A correlation of 0.9 for 1.8 s, 0.8 for 3 s or 0.65 for 10 s. Someone who says the same words
# again reaches about 1.1, and two people about 0.6.
MIN_EVIDENCE = 1.5


@dataclass(frozen=True, eq=False)
class Envelope:
    """The stored form of a rhythm, shaped (rows, SHAPES). It is zero where nobody speaks."""

    rows: NDArray[np.int8]

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview) -> Self:
        if bytes(stored[:1]) != FORMAT:
            raise ValueError("This rhythm is in another format: check its recording again.")
        return cls(np.frombuffer(bytes(stored[1:]), np.int8).reshape(-1, SHAPES))

    def to_bytes(self) -> bytes:
        return FORMAT + self.rows.tobytes()


@dataclass(frozen=True, eq=False)
class Rhythm:
    """A take's spectral shapes, as (SEMITONES, frames, SHAPES), and the frames with speech."""

    shapes: Floats
    voiced: Mask

    @classmethod
    def of(cls, clip: Clip, progress: Callable[[], None] | None = None) -> Self:
        energies = _band_energies(clip.samples, progress)
        voiced = np.zeros(energies.shape[1], bool)
        for start_s, end_s in clip.speech:
            start, end = round(start_s * FRAMES_PER_S), round(end_s * FRAMES_PER_S)
            voiced[max(start - MARGIN_FRAMES, 0) : end + MARGIN_FRAMES] = True
        return cls(np.stack([_shapes(each) for each in energies]), voiced)

    def syllables(self, pitch: int = 0) -> Floats:
        """Return the quick movements of the speech at one of the pitches."""
        shapes = self.shapes[pitch]
        return (shapes - smoothed(shapes, SYLLABLE_FRAMES)) * self.voiced[:, None]

    def envelope(self) -> Envelope:
        steps = np.rint(self.syllables()[::STRIDE] * STEPS_A_UNIT)
        return Envelope(steps.clip(-127, 127).astype(np.int8))


class Anchor(NamedTuple):
    """A guess that two takes hold the same sound at these frames."""

    frame: float
    other_frame: int
    stretch: float  # This take's frames for each frame of the other.


class Fit(NamedTuple):
    """The stretch of two takes that is most alike, and how much it says for a copy.

    `evidence` sums, over the seconds of speech, how far the two are more alike than chance. So a
    long overlap may be blurred, but a short one must be nearly exact.
    """

    evidence: float
    overlap: Overlap


def fit(pitches: list[Floats], other: Envelope, anchor: Anchor) -> Fit:
    """Align a take's `syllables` with an envelope, working outwards from an anchor.

    Each round doubles the reach and corrects the alignment. It ends once that adds nothing.
    """
    best = Fit(0, Overlap(0, 0, 0, 0))
    for radius_s in RADII_S:
        radius = radius_s * FRAMES_PER_S
        first = max(anchor.other_frame - radius, 0) // STRIDE
        theirs = other.rows[first : (anchor.other_frame + radius) // STRIDE].astype(np.float32)
        if len(theirs) < PIECE:
            break
        other_frames = (first + np.arange(len(theirs))) * STRIDE
        anchor, syllables = _realigned(pitches, theirs, other_frames, anchor)
        pitches = [syllables]
        frames = anchor.frame + (other_frames - anchor.other_frame) * anchor.stretch
        found = _best_run(_at(syllables, frames), theirs, frames, other_frames)
        if found.evidence <= best.evidence:
            break
        best = found
    return best


def smoothed(values: Floats, frames: int) -> Floats:
    """Return a weighted moving mean of each column."""
    weights = np.hanning(frames + 2)[1:-1].astype(np.float32)
    return _filtered(values, weights / weights.sum(), frames // 2)


def _filtered(values: Floats, weights: Floats, before: int) -> Floats:
    padded = np.pad(values.T, [(0, 0), (before, len(weights) - 1 - before)], "reflect")
    return np.stack([np.convolve(column, weights, "valid") for column in padded], axis=1)


def _filterbank() -> Floats:
    """Build overlapping triangular bands, evenly spaced in octaves: (SEMITONES, bins, BANDS)."""
    octaves = np.log2(np.maximum(np.fft.rfftfreq(WINDOW, 1 / RATE), 1))
    centres, width = np.linspace(np.log2(LOWEST_HZ), np.log2(HIGHEST_HZ), BANDS, retstep=True)
    away = octaves[:, None] - centres - np.reshape(SEMITONES, (-1, 1, 1)) / 12
    return np.maximum(1 - np.abs(away) / width, 0).astype(np.float32)


FILTERBANK = _filterbank()
HANN = np.hanning(WINDOW).astype(np.float32)
# Finer shapes move less, so they are scaled up to count alike.
OVER_BANDS = (
    np.cos(np.outer(np.arange(BANDS) + 0.5, np.arange(SHAPES)) * np.pi / BANDS)
    * np.arange(1, SHAPES + 1)
    / 4
).astype(np.float32)


def _band_energies(samples: Samples, progress: Callable[[], None] | None) -> Floats:
    windows = sliding_window_view(np.pad(samples, WINDOW // 2), WINDOW)[::FRAME]
    blocks = []
    for start in range(0, len(windows), FRAMES_A_BLOCK):
        spectra = np.fft.rfft(windows[start : start + FRAMES_A_BLOCK] * HANN, norm="forward")
        blocks.append(np.square(np.abs(spectra)) @ FILTERBANK)
        if progress:
            progress()
    return np.concatenate(blocks, axis=1)


def _shapes(energies: Floats) -> Floats:
    """Turn band energies into shapes from which gain and equalisation cancel."""
    # With an echo of our own on both sides, that of a room changes little.
    echo = np.exp(-np.arange(5 * ECHO_FRAMES, dtype=np.float32) / ECHO_FRAMES)
    echo *= ECHO / echo.sum()
    echo[0] += 1
    energies = _filtered(smoothed(energies, 3), echo, len(echo) - 1)
    means = smoothed(energies, MEAN_FRAMES)
    # The small terms cover a band that a codec emptied, and digital silence.
    floors = FLOOR * (means + 0.01 * means.mean(axis=1, keepdims=True)) + 1e-6
    shapes = np.einsum("tb,bs->ts", np.log(energies + floors), OVER_BANDS)
    return shapes - smoothed(shapes, PHRASE_FRAMES)


def _at(syllables: Floats, frames: NDArray[np.floating]) -> Floats:
    """Return the rows nearest to these frames, and zeros for those outside the take."""
    inside = (frames >= 0) & (frames <= len(syllables) - 1)
    return syllables.take(np.rint(frames).astype(np.intp), axis=0, mode="clip") * inside[..., None]


def _realigned(
    pitches: list[Floats], theirs: Floats, other_frames: NDArray[np.intp], anchor: Anchor
) -> tuple[Anchor, Floats]:
    """Nudge each end of the alignment, and return the anchor and the pitch that fit best."""
    away = other_frames - anchor.other_frame
    early, late = (each.ravel() for each in np.meshgrid(NUDGES, NUDGES))
    slopes = (late - early) / (away[-1] - away[0])
    stretches, frames = anchor.stretch + slopes, anchor.frame + early - slopes * away[0]
    lines = frames[:, None] + stretches[:, None] * away
    sums = np.stack([np.einsum("lts,ts->l", _at(each, lines), theirs) for each in pitches])
    pitch, line = np.unravel_index(sums.argmax(), sums.shape)
    return Anchor(frames[line], anchor.other_frame, stretches[line]), pitches[pitch]


def _best_run(
    ours: Floats, theirs: Floats, frames: NDArray[np.floating], other_frames: NDArray[np.intp]
) -> Fit:
    """Correlate two aligned takes piece by piece, and return the run with the most evidence."""
    starts = np.arange(0, len(ours), PIECE)
    both, own, other = (
        np.add.reduceat(np.einsum("ts,ts->t", a, b), starts)
        for a, b in [(ours, theirs), (ours, ours), (theirs, theirs)]
    )
    alike = both / np.sqrt(own * other + 1e-9)
    speaking = np.asarray(ours.any(axis=1) & theirs.any(axis=1))
    seconds = np.add.reduceat(speaking, starts) * STRIDE / FRAMES_PER_S
    # Fisher's transform, under which a nearly exact piece counts for several fair ones.
    gains = seconds * (np.arctanh(alike.clip(0, MOST_ALIKE)) - np.arctanh(CHANCE))
    totals = np.concatenate([[0], gains.cumsum()])
    end = int((totals - np.minimum.accumulate(totals)).argmax())
    if not end:
        return Fit(0, Overlap(0, 0, 0, 0))
    start = end - int(totals[end::-1].argmin())
    first, last = start * PIECE + np.flatnonzero(speaking[start * PIECE : end * PIECE])[[0, -1]]
    overlap = Overlap(
        seconds=round(float(frames[last] - frames[first]) / FRAMES_PER_S, 2),
        start_s=round(float(frames[first]) / FRAMES_PER_S, 2),
        other_start_s=round(float(other_frames[first]) / FRAMES_PER_S, 2),
        score=round(float(np.average(alike[start:end], weights=seconds[start:end])), 2),
    )
    return Fit(float(totals[end] - totals[start]), overlap)
