"""Estimate whether a voice sounds female or male. That says nothing of who the speaker is.

Two cues vote. One is the median pitch. The other is timbre: a few of GE2E's outputs rise for
female voices and a few for male ones, which settles most voices of middling pitch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from qc.audio.samples import FRAME, RATE, Clip, Floats
from qc.speech.similarity import GE2E, unit
from qc.speech.speaker_models import load_encoder
from qc.speech.voice_windows import BLOCK, WINDOW, embed_frames, foreground
from qc.speech.voices import Voice

MODEL = "pitch-ge2e-2"
MIN_VOICED_S = 0.5
MIN_PITCHED, MAX_PITCHED = 15, 600  # frames

SHORTEST, LONGEST = RATE // 400, RATE // 60  # periods, in samples
COMPARED = 480
WIDTH = COMPARED + LONGEST + 1
PERIODIC, NEARLY_BEST = 0.3, 0.1


@dataclass(frozen=True)
class Boundary:
    female_outputs: Sequence[int]
    male_outputs: Sequence[int]
    hertz: float  # the dividing pitch for a neutral timbre
    octaves_per_timbre: float

    def timbre(self, embedding: Floats) -> float:
        return embedding[[*self.female_outputs]].sum() - embedding[[*self.male_outputs]].sum()

    def gender(self, hertz: float, embedding: Floats) -> Literal["female", "male"]:
        octaves = np.log2(hertz / self.hertz) + self.octaves_per_timbre * self.timbre(embedding)
        return "female" if octaves > 0 else "male"


# The voices benchmark chooses and prints these.
BOUNDARY = Boundary((45, 49, 60, 159), (63, 124, 132, 142), hertz=165, octaves_per_timbre=1.9)


def estimate(clip: Clip, voice: Voice | None = None) -> Literal["female", "male"] | None:
    """Return the gender, or None with too little speech that has a pitch. `voice` saves work."""
    found = cues(clip, voice)
    return BOUNDARY.gender(*found) if found else None


def cues(clip: Clip, voice: Voice | None = None) -> tuple[float, Floats] | None:
    """Return the median pitch and a GE2E embedding."""
    if clip.voiced_s < MIN_VOICED_S:
        return None
    frames = np.flatnonzero(foreground(clip))
    starts = frames[frames * FRAME + WIDTH <= len(clip.samples)] * FRAME
    starts = starts[:: 1 + len(starts) // MAX_PITCHED]
    hertz = pitches(clip.samples[starts[:, None] + np.arange(WIDTH)].astype(np.float32))
    if np.isfinite(hertz).sum() < MIN_PITCHED:
        return None
    if voice and voice.model == GE2E and voice.embedding is not None:
        return float(np.nanmedian(hertz)), voice.embedding
    # Whole windows from all through a long recording. The embedding goes no further than here.
    spread = frames[np.arange(len(frames)) // WINDOW % (1 + len(frames) // BLOCK) == 0]
    vectors, _ = embed_frames(clip.samples, spread, load_encoder(GE2E), WINDOW // 2)
    return float(np.nanmedian(hertz)), unit(vectors.mean(axis=0))


def pitches(frames: Floats) -> np.ndarray:
    """Return the pitch in hertz of each row of WIDTH samples, or NaN where it is not periodic.

    The method is YIN (de Cheveigné and Kawahara, 2002).
    """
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
