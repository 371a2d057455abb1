"""The working audio: 16 kHz, mono, 16-bit."""

import numpy as np
from numpy.typing import NDArray

RATE = 16_000
FULL_SCALE = 32_768
FRAMES_PER_S = 100  # speech and levels are measured on 10 ms frames
FRAME = RATE // FRAMES_PER_S

Samples = NDArray[np.int16]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]


def to_samples(values: NDArray[np.floating]) -> Samples:
    """Values on the 16-bit scale, rounded and saturated."""
    return np.rint(values).clip(-FULL_SCALE, FULL_SCALE - 1).astype(np.int16)
