"""Gives the voices in each of a recording's windows labels that last through the recording.

A voice takes the label that it overlaps in the windows before, or sounds most like.
"""

from dataclasses import dataclass

import numpy as np

from qc.audio.samples import FRAMES_PER_S, Floats, Mask, Samples
from qc.speech.speaker_models.loading import Encoder
from qc.speech.speaker_models.scales import Scale
from qc.speech.vectors import unit
from qc.speech.voice_windows import WINDOW, embed_frames

MIN_FRAMES, ENOUGH_FRAMES = 10, 50
OVERLAP_WEIGHT, PLAIN_OVERLAP = 0.5, 0.8


@dataclass
class Heard:
    total: Floats  # embeddings, weighted by seconds
    seconds: float


def overlaps(activity: Floats, earlier: dict[int, Floats], covered: Mask) -> dict[int, Floats]:
    """For each label, the share of each voice's speech that earlier windows gave to it."""
    speech = activity[covered].sum(axis=0) + ENOUGH_FRAMES
    return {label: each @ activity / speech for label, each in earlier.items()}


def continued(activity: Floats, shares: dict[int, Floats]) -> dict[int, int] | None:
    """The labels, if every voice plainly goes on from one. That saves embedding them."""
    voices = np.flatnonzero((activity > 0.5).sum(axis=0) >= MIN_FRAMES).tolist()
    labels = {v: label for label in shares for v in voices if shares[label][v] >= PLAIN_OVERLAP}
    return labels if len(set(labels.values())) == len(voices) else None


def voices_in(window: Samples, activity: Floats, encoder: Encoder) -> dict[int, Heard]:
    active = activity > 0.5
    voices = {}
    for voice, speaks in enumerate(active.T):
        alone = speaks & (active.sum(axis=1) == 1)
        chosen = alone if alone.sum() >= ENOUGH_FRAMES else speaks
        if chosen.sum() >= MIN_FRAMES:
            embeddings, _ = embed_frames(window, np.flatnonzero(chosen), encoder, WINDOW)
            seconds = float(chosen.sum() / FRAMES_PER_S)
            voices[voice] = Heard(unit(embeddings.mean(axis=0)) * seconds, seconds)
    return voices


def joined(
    voices: dict[int, Heard], shares: dict[int, Floats], known: list[Heard], scale: Scale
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
