"""Whether a voice sounds female or male. It says nothing of who the speaker is."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from qc.audio.samples import FRAME, Floats
from qc.speech.clip import Clip
from qc.speech.pitch import WIDTH, pitches

if TYPE_CHECKING:
    from qc.speech.voices import Voice

MODEL = "pitch-1"
MAX_FRAMES, MIN_FRAMES = 1_000, 15


def estimate(clip: Clip, voice: "Voice | None" = None) -> Literal["female", "male"] | None:
    hertz = pitches(_frames(clip))
    hertz = hertz[~np.isnan(hertz)]
    if len(hertz) < MIN_FRAMES:
        return None
    return "female" if np.median(hertz) > 165 else "male"


def _frames(clip: Clip) -> Floats:
    spans = [np.arange(round(100 * start), round(100 * end)) for start, end in clip.speech]
    starts = np.concatenate([np.zeros(0, int), *spans]) * FRAME
    starts = starts[starts + WIDTH <= len(clip.samples)]
    starts = starts[:: 1 + len(starts) // MAX_FRAMES]
    return clip.samples[starts[:, None] + np.arange(WIDTH)].astype(np.float32)
