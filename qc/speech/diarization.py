"""Find who speaks when.

The segmenter runs on overlapping windows, whose results are averaged. To keep labels through the
recording, a voice takes the one that it overlaps in the windows before, or sounds most like.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np

from qc.audio import spool
from qc.audio.samples import FRAME, FRAMES_PER_S, Floats, Mask, Samples
from qc.audio.voice_activity import runs
from qc.speech import segmenter
from qc.speech.similarity import Scale, cluster, unit
from qc.speech.speaker_models import Encoder
from qc.speech.voice_windows import WINDOW, embed_frames

SEGMENTER_WINDOW, SLACK = 1_500, 300  # frames; a clip up to SLACK longer still gets one window
PASSES = 4  # windows over each moment of a longer clip
MIN_TURN_FRAMES = 10
TALKING, MAX_PAUSE_S = 0.4, 0.5

# (first frame, {label: the probability that it speaks in each frame from there})
Stretch = tuple[int, dict[int, Floats]]

MIN_VOICE_FRAMES, ENOUGH_FRAMES = 10, 50
OVERLAP_WEIGHT, PLAIN_OVERLAP = 0.5, 0.8

MAX_STRETCH_FRAMES = 400  # a turn can hide a change of voice
MIN_ALONE_FRAMES = 80  # of one voice alone: fewer are not worth embedding
VOICE_S = 5.0  # a group with less speech is a scrap of some other voice
ROUNDS = 3


def speaker_activity(
    samples: Samples, encoder: Encoder, scale: Scale, progress: Callable[[], object]
) -> Iterator[Stretch]:
    """Yield stretches that tile the recording, holding only one window's probabilities at once."""
    frames = len(samples) // FRAME
    width = frames if frames <= SEGMENTER_WINDOW + SLACK else SEGMENTER_WINDOW
    hops = ceil((frames - width) / (SEGMENTER_WINDOW / PASSES))
    starts = np.linspace(0, frames - width, hops + 1).astype(int).tolist()
    taper = np.hamming(width).astype(np.float32)
    known: list[_Centroid] = []
    sums: dict[int, Floats] = defaultdict(lambda: np.zeros(width, np.float32))
    weights = np.zeros(width, np.float32)
    for number, (start, following) in enumerate(pairwise([*starts, frames] if frames else [])):
        window = samples[start * FRAME : (start + width) * FRAME]
        activity = segmenter.activity(window)
        labels = {voice: voice for voice in range(activity.shape[1])}
        if hops:
            earlier = {label: each / weights.clip(1e-6) for label, each in sums.items()}
            shares = _label_shares(activity, earlier, weights > 0)
            # Once a window's length the voices are embedded anyway, to keep what is known fresh.
            plain = _continue_labels(activity, shares) if number % PASSES else None
            labels = plain or _assign_labels(
                _embed_voices(window, activity, encoder), shares, known, scale
            )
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
        spool.release(samples)
        progress()


def find_turns(
    stretches: Iterator[Stretch], talking: float = TALKING, max_pause_s: float = MAX_PAUSE_S
) -> list[list]:
    """Return [start_s, end_s, label] by start. Labels count from 0 as voices first speak."""
    active = (
        (start, end, label)
        for first, probabilities in stretches
        for label, each in probabilities.items()
        for start, end in (runs(each > talking) + first).tolist()
    )
    return _join_spans(active, max_pause_s)


def _join_spans(active: Iterable[Sequence[int]], max_pause_s: float = MAX_PAUSE_S) -> list[list]:
    """Join (first frame, last frame + 1, label) spans, in order for each label, into turns."""
    spans: dict[int, list[list[int]]] = defaultdict(list)
    for start, end, label in active:
        if spans[label] and start - spans[label][-1][1] <= max_pause_s * FRAMES_PER_S:
            spans[label][-1][1] = max(spans[label][-1][1], end)
        else:
            spans[label].append([start, end])
    found = sorted(
        (*s, label) for label in spans for s in spans[label] if s[1] - s[0] >= MIN_TURN_FRAMES
    )
    order: dict[int, int] = {}
    return [
        [start / FRAMES_PER_S, end / FRAMES_PER_S, order.setdefault(label, len(order))]
        for start, end, label in found
    ]


@dataclass
class _Centroid:
    total: Floats  # embeddings, weighted by seconds
    seconds: float


def _label_shares(activity: Floats, earlier: dict[int, Floats], covered: Mask) -> dict[int, Floats]:
    """Return, for each label, the share of each voice's speech that earlier windows gave it."""
    speech = activity[covered].sum(axis=0) + ENOUGH_FRAMES
    return {label: each @ activity / speech for label, each in earlier.items()}


def _continue_labels(activity: Floats, shares: dict[int, Floats]) -> dict[int, int] | None:
    """Return the labels if every voice plainly goes on from one, which saves embedding them."""
    voices = np.flatnonzero((activity > 0.5).sum(axis=0) >= MIN_VOICE_FRAMES).tolist()
    labels = {v: label for label in shares for v in voices if shares[label][v] >= PLAIN_OVERLAP}
    return labels if len(set(labels.values())) == len(voices) else None


def _embed_voices(window: Samples, activity: Floats, encoder: Encoder) -> dict[int, _Centroid]:
    active = activity > 0.5
    voices = {}
    for voice, speaks in enumerate(active.T):
        alone = speaks & (active.sum(axis=1) == 1)
        chosen = alone if alone.sum() >= ENOUGH_FRAMES else speaks
        if chosen.sum() >= MIN_VOICE_FRAMES:
            embeddings, _ = embed_frames(window, np.flatnonzero(chosen), encoder, WINDOW)
            seconds = float(chosen.sum() / FRAMES_PER_S)
            voices[voice] = _Centroid(unit(embeddings.mean(axis=0)) * seconds, seconds)
    return voices


def _assign_labels(
    voices: dict[int, _Centroid], shares: dict[int, Floats], known: list[_Centroid], scale: Scale
) -> dict[int, int]:
    """Label each voice, best fit first. Two voices of one window never share a label."""
    fits = []
    for voice, new in voices.items():
        for label, old in enumerate(known):
            fit = (
                unit(new.total)
                @ unit(old.total)
                * scale.allowance([new.seconds, old.seconds]).prod()
            )
            overlap = shares[label][voice] if label in shares else 0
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


def recluster(
    found: list[list],
    samples: Samples,
    encoder: Encoder,
    scale: Scale,
    progress: Callable[[], object],
) -> list[list]:
    """Label a long recording's turns afresh, with all of it in view.

    Labels that are given window by window drift: one mistake mixes two voices for good, and a voice
    that comes back in another tone gets a second label.
    """
    talking = np.zeros(len(samples) // FRAME, np.int8)
    rows = []
    for start_s, end_s, label in found:
        start, end = round(start_s * FRAMES_PER_S), round(end_s * FRAMES_PER_S)
        talking[start:end] += 1
        edges = np.linspace(start, end, ceil((end - start) / MAX_STRETCH_FRAMES) + 1).astype(int)
        rows += [(*span, label) for span in pairwise(edges)]
    embedded, vectors, seconds = [], [], []
    for place, (start, end, _label) in enumerate(rows):
        alone = start + np.flatnonzero(talking[start:end] == 1)
        if len(alone) >= MIN_ALONE_FRAMES:
            embedded.append(place)
            vectors.append(embed_frames(samples, alone, encoder, WINDOW // 2)[0].mean(axis=0))
            seconds.append(len(alone) / FRAMES_PER_S)
            progress()
    voices = _cluster_voices(unit(vectors), np.array(seconds), scale) if embedded else None
    if voices is None:
        return found
    stretches = np.array(rows)
    labels = _label_all(stretches, np.array(embedded), voices)
    return _join_spans(sorted(np.column_stack([stretches[:, :2], labels]).tolist()))


def _cluster_voices(vectors: Floats, seconds: np.ndarray, scale: Scale) -> np.ndarray | None:
    """Label each vector with its voice. Return None if no voice speaks for long enough."""
    allowed = vectors * scale.allowance(seconds)[:, None]
    labels = np.array(cluster(allowed, scale.same_stretch, seconds))
    for _ in range(ROUNDS):
        large = np.flatnonzero(np.bincount(labels, seconds) >= VOICE_S)
        if not len(large):
            return None
        centres = unit([seconds[labels == n] @ vectors[labels == n] for n in large])
        labels = (vectors @ centres.T).argmax(axis=1)
    return labels


def _label_all(stretches: np.ndarray, embedded: np.ndarray, voices: np.ndarray) -> np.ndarray:
    """Label every stretch. One too short to embed follows the nearest that had its old label."""
    starts, before = stretches[:, 0], stretches[:, 2]
    labels = before + voices.max() + 1
    labels[embedded] = voices
    for place in np.setdiff1d(np.arange(len(stretches)), embedded):
        alike = embedded[before[embedded] == before[place]]
        if len(alike):
            labels[place] = labels[alike[np.abs(starts[alike] - starts[place]).argmin()]]
    return labels
