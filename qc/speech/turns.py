"""Who speaks when. The segmenter hears overlapping windows; their voices are joined up in order.

A window's voice takes the label that it overlaps in the window before, or sounds most like.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np

from qc.audio.samples import FRAME, FRAMES_PER_S, Floats, Samples
from qc.audio.voice_activity import runs
from qc.speech import segmenter
from qc.speech.speaker_models.loading import Encoder
from qc.speech.speaker_models.scales import Scale
from qc.speech.vectors import unit
from qc.speech.voice_windows import WINDOW as VOICE_WINDOW
from qc.speech.voice_windows import embed_frames

WINDOW, SLACK = 1_500, 300  # frames; a clip up to SLACK longer is still heard in one window
MIN_FRAMES, ENOUGH_FRAMES = 10, 50
OVERLAP_WEIGHT = 0.5
TALKING, MAX_PAUSE_S = 0.4, 0.5

# (first frame, {label: the probability that it speaks in each frame from there})
Stretch = tuple[int, dict[int, Floats]]


@dataclass
class _Known:
    total: Floats  # embeddings, weighted by seconds
    seconds: float


def who_talks(
    samples: Samples, encoder: Encoder, scale: Scale, progress: Callable[[], object]
) -> Iterator[Stretch]:
    """Stretches that tile the recording. Only one window's probabilities are ever held."""
    frames = len(samples) // FRAME
    width = frames if frames <= WINDOW + SLACK else WINDOW
    hops = ceil((frames - width) / (WINDOW / 2))
    starts = np.linspace(0, frames - width, hops + 1).astype(int).tolist()
    taper = np.hamming(width).astype(np.float32)
    known: list[_Known] = []
    sums: dict[int, Floats] = defaultdict(lambda: np.zeros(width, np.float32))
    weights = np.zeros(width, np.float32)
    for start, following in pairwise([*starts, frames] if frames else []):
        window = samples[start * FRAME : (start + width) * FRAME]
        activity = segmenter.activity(window)
        labels = {voice: voice for voice in range(activity.shape[1])}
        if hops:
            earlier = {label: each / weights.clip(1e-6) for label, each in sums.items()}
            overlaps = _overlaps(activity, earlier, weights > 0)
            labels = _join(_voices(window, activity, encoder), overlaps, known, scale)
        for voice, label in labels.items():
            sums[label] += activity[:, voice] * taper
        weights += taper
        done = following - start
        yield start, {label: each[:done] / weights[:done] for label, each in sums.items()}
        weights = np.pad(weights[done:], (0, done))
        for label in list(sums):
            sums[label] = np.pad(sums[label][done:], (0, done))
            if not sums[label].any():
                del sums[label]
        progress()


def turns(
    stretches: Iterator[Stretch], talking: float = TALKING, max_pause_s: float = MAX_PAUSE_S
) -> list[list]:
    """[start_s, end_s, label] in order of start. Labels count from 0 as voices first speak."""
    spans: dict[int, list[list[int]]] = defaultdict(list)
    for first, probabilities in stretches:
        for label, each in probabilities.items():
            for start, end in (runs(each > talking) + first).tolist():
                if spans[label] and start - spans[label][-1][1] <= max_pause_s * FRAMES_PER_S:
                    spans[label][-1][1] = end
                else:
                    spans[label].append([start, end])
    found = sorted(
        (*s, label) for label in spans for s in spans[label] if s[1] - s[0] >= MIN_FRAMES
    )
    order: dict[int, int] = {}
    return [
        [start / FRAMES_PER_S, end / FRAMES_PER_S, order.setdefault(label, len(order))]
        for start, end, label in found
    ]


def _voices(window: Samples, activity: Floats, encoder: Encoder) -> dict[int, _Known]:
    active = activity > 0.5
    voices = {}
    for voice, speaks in enumerate(active.T):
        alone = speaks & (active.sum(axis=1) == 1)
        chosen = alone if alone.sum() >= ENOUGH_FRAMES else speaks
        if chosen.sum() >= MIN_FRAMES:
            embeddings, _ = embed_frames(window, np.flatnonzero(chosen), encoder, VOICE_WINDOW)
            seconds = float(chosen.sum() / FRAMES_PER_S)
            voices[voice] = _Known(unit(embeddings.mean(axis=0)) * seconds, seconds)
    return voices


def _overlaps(activity: Floats, earlier: dict[int, Floats], heard: np.ndarray) -> dict[int, Floats]:
    """For each label, the share of each voice's speech that earlier windows gave to it."""
    speech = activity[heard].sum(axis=0) + ENOUGH_FRAMES
    return {label: each @ activity / speech for label, each in earlier.items()}


def _join(
    voices: dict[int, _Known], overlaps: dict[int, Floats], known: list[_Known], scale: Scale
) -> dict[int, int]:
    """Each voice's label, best fit first. Two voices of one window never share a label."""
    fits = []
    for voice, new in voices.items():
        for label, old in enumerate(known):
            fit = (
                unit(new.total)
                @ unit(old.total)
                * scale.allowance([new.seconds, old.seconds]).prod()
            )
            overlap = overlaps[label][voice] if label in overlaps else 0
            fits.append((fit + OVERLAP_WEIGHT * overlap, voice, label))
    labels: dict[int, int] = {}
    for fit, voice, label in sorted(fits, reverse=True):
        if fit >= scale.same_turn and voice not in labels and label not in labels.values():
            labels[voice] = label
            known[label].total += voices[voice].total
            known[label].seconds += voices[voice].seconds
    for voice in sorted(voices.keys() - labels.keys()):
        labels[voice] = len(known)
        known.append(voices[voice])
    return labels
