"""Finds the peaks of syllables and describes the sound around each with 64 numbers.

The numbers mix cosine-transform coefficients of a second of log band energies. Those that are
constant in time are left out, so gain, equalisation and the speaker's timbre cancel.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from qc.audio.samples import FRAME, RATE, Floats, Mask
from qc.audio.spectra import BINS, HOP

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
BLOCK = 256  # landmarks


def _cosines(orders: NDArray[np.intp], size: int) -> Floats:
    angles = np.outer(orders, np.arange(size) + 0.5) * np.pi / size
    return (np.cos(angles) * np.sqrt(2 / size)).astype(np.float32)


def _mixing() -> Floats:
    """Evens out the coefficients' sizes, then rotates them by a fixed random matrix.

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
    """A block of spectra -> (steps, BANDS)."""
    power = np.square(spectra.reshape(-1, BINS)[:, : BAND_EDGES[-1]])
    return np.add.reduceat(power, BAND_EDGES[:-1], axis=1)


def landmarks(energies: Floats, voiced: Mask) -> tuple[NDArray[np.intp], Floats]:
    """The step of each landmark in the speech, and its 64 numbers."""
    steps, shapes = [np.empty(0, np.intp)], [np.empty((0, NUMBERS), np.float32)]
    if len(energies) > PATCH_RADIUS and voiced.any():
        peaks, fractions = _peaks(energies, voiced)
        patches = _patches(energies)
        for start in range(0, len(peaks), BLOCK):
            block = slice(start, start + BLOCK)
            shape = _shapes(patches[peaks[block]], fractions[block])
            changing = np.linalg.norm(shape, axis=1) > MIN_CHANGE
            steps.append(peaks[block][changing])
            shapes.append(shape[changing])
    return np.concatenate(steps), np.concatenate(shapes)


def _peaks(energies: Floats, voiced: Mask) -> tuple[NDArray[np.intp], Floats]:
    """Each peak of loudness as a step and a fraction, since a trim shifts the steps."""
    loudness = np.convolve(np.einsum("ij->i", np.sqrt(energies)), ENVELOPE_SMOOTHING, "same")
    highest = sliding_window_view(np.pad(loudness, PEAK_RADIUS), 2 * PEAK_RADIUS + 1).max(axis=1)
    peaks = np.flatnonzero((loudness == highest)[1:-1] & (loudness[1:-1] > loudness[:-2])) + 1
    peaks = peaks[voiced[np.minimum(peaks * HOP // FRAME, len(voiced) - 1)]]
    rise, fall = loudness[peaks] - loudness[peaks - 1], loudness[peaks] - loudness[peaks + 1]
    return peaks, ((rise - fall) / (rise + fall) / 2).astype(np.float32)


def _patches(energies: Floats) -> Floats:
    """A view of the smoothed energies around every step: (steps, BANDS, PATCH)."""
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
