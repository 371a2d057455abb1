"""Compute mel spectra as librosa defines them, which GE2E, DNSMOS and Whisper were trained on."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qc.audio.samples import FRAME, RATE, Floats

# Slaney's mel scale is linear up to a knee and logarithmic above it.
KNEE_HZ, KNEE_MEL, LOG_STEP = 1_000, 15, np.log(6.4) / 27


def mel_power(wave: Floats, width: int, bands: int) -> Floats:
    """Return a row of band powers every 10 ms, from a Hann window of `width` samples."""
    frames = sliding_window_view(np.pad(wave, width // 2), width)[::FRAME]
    spectra = np.fft.rfft(frames * np.hanning(width + 1)[:-1].astype(np.float32))
    power = spectra.real**2 + spectra.imag**2
    # `@` would wake BLAS's threads, which then spin for as long as the models run.
    return np.asarray(np.einsum("ij,jk->ik", power, filterbank(width, bands)), np.float32)


def triangles(positions: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Return (position, band) weights. Band n peaks at corner n + 1 and ends at its neighbours."""
    peaks = [corners[band : band + 3] for band in range(len(corners) - 2)]
    return np.stack([np.interp(positions, peak, [0, 1, 0]) for peak in peaks], axis=1)


@cache
def filterbank(width: int, bands: int) -> Floats:
    """Return (FFT bin, band) weights: triangles of equal area on Slaney's mel scale."""
    mels = np.linspace(0, KNEE_MEL + np.log(RATE / 2 / KNEE_HZ) / LOG_STEP, bands + 2)
    above = np.exp(LOG_STEP * (mels - KNEE_MEL))
    corners = KNEE_HZ * np.where(mels < KNEE_MEL, mels / KNEE_MEL, above)
    unit_area = 2 / (corners[2:] - corners[:-2])
    return (triangles(np.fft.rfftfreq(width, 1 / RATE), corners) * unit_area).astype(np.float32)
