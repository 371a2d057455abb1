"""Measure the pitch, periodicity and timbre of some frames of a clip, with no model."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qc.audio.samples import FRAME, RATE, Floats, Mask, Samples

WINDOW = 4 * FRAME  # long enough to part a low voice's harmonics
FFT = 1024
TAPER = np.hanning(WINDOW).astype(np.float32)
# In FFT bins of 15.6 Hz. Nothing above 4 kHz is read, so that bandwidth makes no difference.
BINS = 256
PITCH_BINS = 130
BAND_EDGES = np.geomspace(20, 272, 32).round().astype(int)[:-1] - 16
LAGS = np.arange(RATE // 400, RATE // 70)
PITCHED = 0.15
MIN_JUDGED_FRAMES = 50
PITCH_FRAMES = 32
# The first two orders are left out: they are the tilt, which turning one's head changes.
TIMBRE = np.cos(
    np.outer(np.arange(len(BAND_EDGES)) + 0.5, np.arange(3, 21)) * np.pi / len(BAND_EDGES)
)


@dataclass(frozen=True)
class Traits:
    """The power spectra of the louder half of some speech, sampled evenly."""

    spectra: Floats

    @classmethod
    def of(cls, samples: Samples, powers: Floats, speech: Mask, most: int) -> Self:
        """Take up to `most` frames. There must be a window's length of speech."""
        frames = np.flatnonzero(speech & (powers >= np.median(powers[speech])))
        sampled = frames[np.linspace(0, len(frames) - 1, min(len(frames), most)).astype(int)]
        starts = (sampled * FRAME - (WINDOW - FRAME) // 2).clip(0, len(samples) - WINDOW)
        windows = sliding_window_view(samples, WINDOW)[starts].astype(np.float32)
        windows -= windows.mean(axis=1, keepdims=True)
        spectra = np.fft.rfft(windows * TAPER, FFT, norm="forward")[:, :BINS]
        return cls(np.square(np.abs(spectra)) + np.float32(1e-9))

    def semitones(self) -> float:
        """Return the median pitch, in semitones above 1 Hz."""
        return float(np.median(12 * np.log2(RATE / LAGS[self._correlations().argmax(axis=1)])))

    def pitched_ratio(self) -> float:
        """Return the share of the frames that have a pitch. A whisper has none."""
        return float(np.mean(self._correlations().max(axis=1) > PITCHED))

    def timbre_distance(self, other: Self) -> float:
        """Return how far apart the two mean cepstra are, in standard deviations."""
        ours, theirs = self._cepstra(), other._cepstra()
        variances = (ours.var(axis=0) + theirs.var(axis=0)) / 2 + 1e-6
        return float(np.sqrt(np.mean((ours.mean(axis=0) - theirs.mean(axis=0)) ** 2 / variances)))

    def _cepstra(self) -> Floats:
        bands = np.log(np.add.reduceat(self.spectra, BAND_EDGES, axis=1))
        return np.einsum("ij,jk->ik", bands, TIMBRE)

    def _correlations(self) -> Floats:
        # The cube root keeps one strong formant from passing for the pitch.
        correlations = np.fft.irfft(np.cbrt(self.spectra[:, :PITCH_BINS]), FFT, norm="forward")
        return (correlations[:, LAGS] / correlations[:, :1]).astype(np.float32)


def pitched_ratio(samples: Samples, powers: Floats, voiced: Mask) -> float | None:
    """Return the share of the speech's loud frames that have a pitch, given enough of them."""
    if voiced.sum() < MIN_JUDGED_FRAMES:
        return None
    return round(Traits.of(samples, powers, voiced, PITCH_FRAMES).pitched_ratio(), 2)
