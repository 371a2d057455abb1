"""Who speaks when. The segmenter hears overlapping windows; their verdicts are averaged."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from math import ceil

import numpy as np

from qc.audio.samples import FRAME, FRAMES_PER_S, Floats, Samples
from qc.audio.voice_activity import runs
from qc.speech import segmenter
from qc.speech.speaker_models.loading import Encoder
from qc.speech.speaker_models.scales import Scale
from qc.speech.turn_labels import Heard, continued, joined, overlaps, voices_in

WINDOW, SLACK = 1_500, 300  # frames; a clip up to SLACK longer is still heard in one window
HEARINGS = 4  # windows over each moment of a longer clip
MIN_FRAMES = 10
TALKING, MAX_PAUSE_S = 0.4, 0.5

# (first frame, {label: the probability that it speaks in each frame from there})
Stretch = tuple[int, dict[int, Floats]]


def who_talks(
    samples: Samples, encoder: Encoder, scale: Scale, progress: Callable[[], object]
) -> Iterator[Stretch]:
    """Stretches that tile the recording. Only one window's probabilities are ever held."""
    frames = len(samples) // FRAME
    width = frames if frames <= WINDOW + SLACK else WINDOW
    hops = ceil((frames - width) / (WINDOW / HEARINGS))
    starts = np.linspace(0, frames - width, hops + 1).astype(int).tolist()
    taper = np.hamming(width).astype(np.float32)
    known: list[Heard] = []
    sums: dict[int, Floats] = defaultdict(lambda: np.zeros(width, np.float32))
    weights = np.zeros(width, np.float32)
    for number, (start, following) in enumerate(pairwise([*starts, frames] if frames else [])):
        window = samples[start * FRAME : (start + width) * FRAME]
        activity = segmenter.activity(window)
        labels = {voice: voice for voice in range(activity.shape[1])}
        if hops:
            earlier = {label: each / weights.clip(1e-6) for label, each in sums.items()}
            shares = overlaps(activity, earlier, weights > 0)
            # Once a window's length the voices are embedded anyway, to keep what is known fresh.
            plain = continued(activity, shares) if number % HEARINGS else None
            labels = plain or joined(voices_in(window, activity, encoder), shares, known, scale)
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
    heard = (
        (start, end, label)
        for first, probabilities in stretches
        for label, each in probabilities.items()
        for start, end in (runs(each > talking) + first).tolist()
    )
    return joined_up(heard, max_pause_s)


def joined_up(heard: Iterable[Sequence[int]], max_pause_s: float = MAX_PAUSE_S) -> list[list]:
    """Turns from (first frame, last frame + 1, label), which come in order for each label."""
    spans: dict[int, list[list[int]]] = defaultdict(list)
    for start, end, label in heard:
        if spans[label] and start - spans[label][-1][1] <= max_pause_s * FRAMES_PER_S:
            spans[label][-1][1] = max(spans[label][-1][1], end)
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
