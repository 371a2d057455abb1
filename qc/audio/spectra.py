"""Compute short-time spectra, framed as Silero frames them. The fingerprint reads the same ones."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qc.audio.samples import FULL_SCALE, Floats, Samples

WINDOW = 256
HOP = 128
BINS = WINDOW // 2 + 1
CHUNK = 512  # Silero gives one probability a chunk
SPECTRA_PER_CHUNK = CHUNK // HOP
CONTEXT = 64  # a chunk's first window reaches back this far, and its last is mirrored as far
BLOCK = 128 * CHUNK
HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def spectra(samples: Samples, gain: float) -> Iterator[Floats]:
    """Yield magnitudes in blocks of about 4 s, shaped (chunks, SPECTRA_PER_CHUNK, BINS)."""
    # numpy's FFT stays in single precision only when asked to scale; the taper undoes that.
    taper = HANN * np.float32(WINDOW * gain / FULL_SCALE)
    for start in range(0, len(samples), BLOCK):
        part = samples[max(start - CONTEXT, 0) : start + BLOCK]
        chunks = -(-min(BLOCK, len(samples) - start) // CHUNK)
        padded = np.zeros(chunks * CHUNK + 2 * CONTEXT, np.float32)
        padded[0 if start else CONTEXT :][: len(part)] = part
        windows = sliding_window_view(padded, WINDOW)[::HOP].copy()
        windows = windows.reshape(chunks, SPECTRA_PER_CHUNK, WINDOW)
        windows[:, -1, -CONTEXT:] = windows[:, -1, -CONTEXT - 2 : -2 * CONTEXT - 2 : -1]
        windows *= taper
        yield np.abs(np.fft.rfft(windows, norm="forward"))
