"""Embed short windows that slide through the speech, without pauses or background speech."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from qc.audio import spool
from qc.audio.levels import bursts, frame_powers, loud_speech
from qc.audio.samples import FRAME, FRAMES_PER_S, Clip, Floats, Mask, Samples
from qc.speech.similarity import unit
from qc.speech.speaker_models import Encoder

WINDOW = 160  # frames; what GE2E was trained on
BLOCK = 3_000  # frames of speech embedded at once
LEVEL = 10 ** (-22 / 20)  # GE2E hears linear power, so loudness would pass for a trait of the voice
MARGIN_S = 0.1

SYLLABLES = 41  # frames over which a level is averaged
FADING = 10  # frames kept on each side of a loud stretch
LOUD_SHARE = 0.95
BEHIND_DB = 8  # a stretch this far under the loud ones is not spoken into the phone
MOST_LEFT_OUT = 10 * FRAMES_PER_S
LEAST_FRAMES = 100


@dataclass(frozen=True, eq=False)
class Windows:
    vectors: Floats
    spans: np.ndarray  # each one's [start_s, end_s] in the recording
    hop: int

    def seconds(self, count: int | np.ndarray) -> np.ndarray:
        """Return the seconds of speech under so many windows in a row."""
        return (WINDOW + (np.asarray(count) - 1) * self.hop) / FRAMES_PER_S


def speech_frames(speech: Sequence[Sequence[float]], frames: int) -> Mask:
    mask = np.zeros(frames, bool)
    for start, end in speech:
        first = max(0, round((start - MARGIN_S) * FRAMES_PER_S))
        mask[first : round((end + MARGIN_S) * FRAMES_PER_S)] = True
    return mask


def foreground(clip: Clip) -> Mask:
    """Mark the frames of speech that are near the level of the clip's loudest voice.

    That leaves out a television or the next room, and the faintest of the speaker's own words.
    If a long take's speech is mostly softer, it is all kept: that voice earns the credit.
    """
    powers = frame_powers(clip.samples)
    speech = speech_frames(clip.speech, len(powers))
    if speech.sum() <= LEAST_FRAMES:
        return speech
    powers[bursts(powers, loud_speech(powers, speech))] = 0
    levels = _moving_sum(powers, SYLLABLES)
    ranked = np.sort(levels[speech])
    behind = ranked[int(LOUD_SHARE * len(ranked))] * 10 ** (-BEHIND_DB / 10)
    near = speech & (levels >= min(behind, ranked[-LEAST_FRAMES]))
    kept = speech & (_moving_sum(near, 2 * FADING + 1) > 0)
    return speech if (speech & ~kept).sum() > max(kept.sum(), MOST_LEFT_OUT) else kept


def _moving_sum(values: np.ndarray, width: int) -> np.ndarray:
    return np.convolve(values, np.ones(width, np.float32), "same")


def embed_windows(clip: Clip, encoder: Encoder, progress: Callable[[], object]) -> Windows | None:
    """Embed windows through all of a clip's foreground speech. Return None if it has none."""
    frames = np.flatnonzero(foreground(clip))
    if not len(frames):
        return None
    vectors, spans = [], []
    for block in np.array_split(frames, max(1, round(len(frames) / BLOCK))):
        embedded, edges = embed_frames(clip.samples, block, encoder, encoder.hop)
        vectors.append(embedded)
        spans.append(edges / FRAMES_PER_S)
        progress()
    return Windows(np.concatenate(vectors), np.concatenate(spans), encoder.hop)


def embed_frames(
    samples: Samples, frames: np.ndarray, encoder: Encoder, hop: int
) -> tuple[Floats, np.ndarray]:
    """Embed windows over the numbered frames. Return unit vectors and [first, stop) frames."""
    wave = samples[: (frames[-1] + 1) * FRAME].reshape(-1, FRAME)[frames].ravel().astype(np.float32)
    spool.release(samples)
    wave -= wave.mean()
    width = min(WINDOW, len(frames))
    count = 1 + round((len(frames) - width) / hop)
    rows = np.linspace(0, len(frames) - width, count).astype(int)[:, None] + np.arange(width)
    features = encoder.features(wave * np.float32(LEVEL / max(wave.std(), 1)))
    return unit(encoder.embed(features[rows])), frames[rows[:, [0, -1]]] + [0, 1]
