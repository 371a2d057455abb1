"""Find speech that is well behind the speaker, such as a television's, where it fills their pauses.

Level alone cannot tell it from a speaker who turns away or trails off. So the soft speech of a
take is first marked by its level, and then judged as a whole: it is background only if it sounds
like another voice and keeps coming back where a lone speaker would have paused.
"""

from typing import NamedTuple

import numpy as np

from qc.audio.samples import FRAMES_PER_S, Floats, Mask, Samples
from qc.audio.voice_activity import runs
from qc.audio.voice_traits import Traits

SMOOTHED_FRAMES = 35  # about a word
# The speaker's stretches stay over the first level, and reach the second. At first these are in dB
# under the loud speech, and then shares of the way up from the soft speech that this found.
FIRST_DB = (8, 5)
SHARES = (0.4, 0.7)
BEFORE_FRAMES, AFTER_FRAMES = 3, 8
MIN_STRETCH_FRAMES = 40
MIN_PAUSE_FRAMES = 25
MIN_SOFT_FRAMES = FRAMES_PER_S // 2
MIN_SOFT_SHARE = 0.05
# One loud stretch amid more soft speech than this is a shout or an interruption, not the speaker.
MAX_SHARE_BEHIND_ONE = 0.5
COMPARED_FRAMES = 100


class Cues(NamedTuple):
    """What tells background speech from a speaker's own soft words."""

    gap_db: float  # from the soft speech's loud moments up to the speaker's
    log_share: float  # of the speech that is soft
    log_stretches: float  # of soft speech
    pause_share: float  # of the take: background speech leaves few
    semitones: float  # between the two pitches
    log_timbre: float  # the distance between the two, in standard deviations


# Logistic regression: tests/benchmarks/background_weights.py fits and prints these.
WEIGHTS = Cues(
    gap_db=0.79,
    log_share=0.62,
    log_stretches=3.89,
    pause_share=-6.65,
    semitones=0.57,
    log_timbre=3.71,
)
THRESHOLD = 10.28


def background_frames(samples: Samples, powers: Floats, voiced: Mask) -> Mask:
    """Mark the voiced frames that are only someone else's speech, well behind the speaker."""
    soft, cues = soft_speech(samples, powers, voiced)
    return soft if cues and np.dot(WEIGHTS, cues) > THRESHOLD else np.zeros_like(voiced)


def soft_speech(samples: Samples, powers: Floats, voiced: Mask) -> tuple[Mask, Cues | None]:
    """Mark the speech that is well under the speaker's level, with its cues if it is in doubt."""
    if voiced.sum() < 2 * MIN_SOFT_FRAMES:
        return np.zeros_like(voiced), None
    smoothed = np.convolve(np.sqrt(powers), np.ones(SMOOTHED_FRAMES), "same")
    levels = 20 * np.log10(smoothed + 1e-9)
    top = np.quantile(levels[voiced], 0.9)
    near = _speakers_stretches(levels, *(top - under for under in FIRST_DB))
    if _both_are_heard(voiced, near):
        low, high = np.median(levels[voiced & ~near]), np.quantile(levels[voiced & near], 0.75)
        near = _speakers_stretches(levels, *(low + share * (high - low) for share in SHARES))
    soft, loud = voiced & ~near, voiced & near
    share = soft.sum() / voiced.sum()
    if not _both_are_heard(voiced, near) or (len(runs(near)) == 1 and share > MAX_SHARE_BEHIND_ONE):
        return soft, None

    ours, theirs = (Traits.of(samples, powers, each, COMPARED_FRAMES) for each in (loud, soft))
    stretches = sum(soft[start:end].mean() > 0.25 for start, end in runs(~near))
    pauses = np.diff(runs(~voiced))
    # Each is capped where more of it says no more, so that no cue can decide alone.
    return soft, Cues(
        gap_db=min(top - np.quantile(levels[soft], 0.9), 12),
        log_share=np.log(share),
        log_stretches=np.log(min(stretches, 6) + 0.5),
        pause_share=pauses[pauses >= MIN_PAUSE_FRAMES].sum() / len(voiced),
        semitones=min(abs(ours.semitones() - theirs.semitones()), 5),
        log_timbre=np.log(np.clip(ours.timbre_distance(theirs), 0.05, 1)),
    )


def _speakers_stretches(levels: Floats, stays_over: float, reaches: float) -> Mask:
    near = np.zeros(len(levels), bool)
    for start, end in runs(levels > stays_over):
        if levels[start:end].max() > reaches:
            near[max(start - BEFORE_FRAMES, 0) : end + AFTER_FRAMES] = True
    for start, end in runs(~near):
        near[start:end] = end - start < MIN_STRETCH_FRAMES
    return near


def _both_are_heard(voiced: Mask, near: Mask) -> bool:
    least = max(MIN_SOFT_FRAMES, MIN_SOFT_SHARE * voiced.sum())
    return bool(min((voiced & near).sum(), (voiced & ~near).sum()) >= least)
