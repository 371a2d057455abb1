"""Define the working audio: 16 kHz, mono, 16-bit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qc.audio import spool, wav

RATE = wav.RATE
FULL_SCALE = 32_768
FRAMES_PER_S = 100  # speech and levels are measured on 10 ms frames
FRAME = RATE // FRAMES_PER_S

Samples = NDArray[np.int16]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]


def to_samples(values: NDArray[np.floating]) -> Samples:
    """Round and saturate values that are on the 16-bit scale."""
    return np.rint(values).clip(-FULL_SCALE, FULL_SCALE - 1).astype(np.int16)


@dataclass(frozen=True, eq=False)
class Clip:
    """The deep lane's input: the working audio, and where the fast lane found speech in it."""

    samples: Samples
    speech: Sequence[Sequence[float]]

    @property
    def voiced_s(self) -> float:
        return sum(end - start for start, end in self.speech)

    def part(self, start_s: float, end_s: float) -> "Clip":
        """Return a copy of one span, with its speech in its own time."""
        spans = ((max(a, start_s) - start_s, min(b, end_s) - start_s) for a, b in self.speech)
        samples = self.samples[round(start_s * RATE) : round(end_s * RATE)].copy()
        spool.release(self.samples)
        return Clip(samples, [(a, b) for a, b in spans if a < b])
