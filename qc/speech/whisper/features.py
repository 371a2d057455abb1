"""Whisper's input: a log-mel spectrogram, 100 frames a second."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qc.audio.samples import FRAME, FULL_SCALE, RATE, Floats, Samples

FFT = 400
FULL_FRAMES = 3000  # the 30 s that Whisper was trained on
MIN_PEAK = 0.25  # quieter audio is raised to this
TAPER = np.hanning(FFT + 1)[:-1].astype(np.float32)


def features(windows: Sequence[Samples], bands: int, frames: int) -> Floats:
    """Shaped (window, band, frame), each window followed by silence."""
    batch = np.empty((len(windows), bands, frames), np.float32)
    for row, samples in zip(batch, windows, strict=True):
        levels = _log_mel(samples, bands)[:, :frames]
        row[:] = levels.max() - 8
        heard = row[:, : levels.shape[1]]
        np.maximum(heard, levels, out=heard)
    return batch / np.float32(4) + np.float32(1)


def _log_mel(samples: Samples, bands: int) -> Floats:
    audio = samples.astype(np.float32) / FULL_SCALE
    audio *= max(1, MIN_PEAK / max(np.abs(audio).max(), 1 / FULL_SCALE))
    frames = sliding_window_view(np.pad(audio, FFT // 2), FFT)[::FRAME]
    power = np.abs(np.fft.rfft(frames * TAPER)) ** 2
    # einsum, since a matrix product would wake BLAS's threads on every core.
    return np.log10(np.einsum("bf,tf->bt", _filters(bands), power).clip(1e-10))


@cache
def _filters(bands: int) -> Floats:
    """Triangles of equal area on Slaney's mel scale: linear to 1 kHz, logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(FFT, 1 / RATE)
    corners = sliding_window_view(edges, 3)
    triangles = [np.interp(hertz, at, [0, 2 / (at[2] - at[0]), 0]) for at in corners]
    return np.array(triangles, np.float32)
