"""The pitch of short frames, by YIN (de Cheveigné and Kawahara, 2002)."""

import numpy as np

from qc.audio.samples import RATE, Floats

SHORTEST, LONGEST = RATE // 400, RATE // 60  # periods, in samples
COMPARED = 480
WIDTH = COMPARED + LONGEST + 1
PERIODIC, NEARLY_BEST = 0.3, 0.1


def pitches(frames: Floats) -> np.ndarray:
    """Hertz for each row of WIDTH samples; NaN where it is not periodic."""
    size = 1 << WIDTH.bit_length()
    spectra = np.fft.rfft(frames, size) * np.fft.rfft(frames[:, :COMPARED], size).conj()
    products = np.fft.irfft(spectra, size)[:, 1 : LONGEST + 1]
    running = np.square(frames, dtype=float).cumsum(axis=1)
    shifted = running[:, COMPARED : COMPARED + LONGEST] - running[:, :LONGEST]
    difference = running[:, COMPARED - 1, None] + shifted - 2 * products
    periods = np.arange(1, LONGEST + 1)
    relative = ((difference * periods + 1) / (difference.cumsum(axis=1) + 1))[:, SHORTEST - 1 :]
    best = relative.min(axis=1)
    # Multiples of the period dip as deep as the period itself, so take the first good dip.
    good = relative[:, :-1] <= best[:, None] + NEARLY_BEST
    dips = good & (relative[:, :-1] <= relative[:, 1:])
    usable = (best < PERIODIC) & dips.any(axis=1)
    return np.where(usable, RATE / (SHORTEST + dips.argmax(axis=1)), np.nan)
