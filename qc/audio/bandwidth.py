"""Tell telephone-band audio from wide-band, and fill in the edges that a line cuts off.

Silero's 16 kHz model doubts speech that has nothing above 4 kHz, so its 8 kHz model hears such a
clip. That one in turn doubts speech that has nothing outside 300 to 3,400 Hz.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from qc.audio.samples import Floats, Samples
from qc.audio.spectra import HANN, WINDOW

WINDOWS = 128  # sampled evenly from the clip, at least
# In FFT bins of 62.5 Hz. The probes keep clear of the cut-offs, where a filter leaves something.
BASS, BASS_PROBE, OVER_BASS = slice(0, 5), slice(1, 3), slice(5, 9)
TOP, TOP_PROBE, UNDER_TOP = slice(54, 65), slice(58, 62), slice(43, 54)
TREBLE_PROBE, UNDER_TREBLE = slice(72, 112), slice(30, 54)
# A band is missing if its magnitudes are under this share of its neighbour's.
MISSING_TREBLE, MISSING_EDGE = 0.03, 0.1
BASS_SHAPE = np.array([0.1, 0.2, 0.5, 0.8, 1], np.float32)
TOP_SHARE = np.float32(0.5)


@dataclass(frozen=True)
class Bandwidth:
    """The bands that a clip lacks."""

    narrow: bool = False  # nothing above 4 kHz
    lacks_bass: bool = False
    lacks_top: bool = False  # 3,400 to 4,000 Hz

    @classmethod
    def of(cls, samples: Samples) -> Self:
        windows = samples[: len(samples) // WINDOW * WINDOW].reshape(-1, WINDOW)
        sampled = windows[:: max(len(windows) // WINDOWS, 1)]
        totals = np.abs(np.fft.rfft(sampled * HANN, norm="forward")).sum(axis=0)

        def lacks(band: slice, neighbour: slice, share: float) -> bool:
            return bool(totals[band].mean() < share * totals[neighbour].mean())

        if not lacks(TREBLE_PROBE, UNDER_TREBLE, MISSING_TREBLE):
            return cls()
        return cls(
            narrow=True,
            lacks_bass=lacks(BASS_PROBE, OVER_BASS, MISSING_EDGE),
            lacks_top=lacks(TOP_PROBE, UNDER_TOP, MISSING_EDGE),
        )

    def filled(self, spectra: Floats) -> Floats:
        """Return a block of spectra with each missing edge copied from the band beside it."""
        if not (self.lacks_bass or self.lacks_top):
            return spectra
        filled = spectra.copy()
        if self.lacks_bass:
            bass = spectra[..., OVER_BASS].mean(axis=-1, keepdims=True) * BASS_SHAPE
            filled[..., BASS] = np.maximum(spectra[..., BASS], bass)
        if self.lacks_top:
            filled[..., TOP] += TOP_SHARE * spectra[..., UNDER_TOP]
        return filled
