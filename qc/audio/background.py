"""Find speech that is well behind the speaker, such as a television's, where it fills their pauses.

Level alone cannot tell it from a speaker who turns away or trails off. So the soft speech of a
take is first marked by its level, and then judged as a whole: does it sound like another voice,
and does it keep coming back where a lone speaker would be silent?
"""

from typing import NamedTuple

import numpy as np

from qc.audio.samples import FRAMES_PER_S, Floats, Mask, Samples
from qc.audio.voice_activity import runs
from qc.audio.voice_traits import Traits

WORD_FRAMES, SOUND_FRAMES = 35, 7  # levels are smoothed over each
# The speaker's words stay over one level and reach another. At first these are in dB under the
# loudest speech, and then shares of the way up from the soft speech that this found.
FIRST_DB = (8, 5)
SHARES = (0.3, 0.7)
SOUND_SHARE = 0.4  # a word's smoothed level spills into the pause beside it; this trims it
BEFORE_FRAMES, AFTER_FRAMES = 3, 8
MIN_STRETCH_FRAMES = 30
MIN_PAUSE_FRAMES = 25
MIN_SOFT_FRAMES = FRAMES_PER_S // 2
MIN_SOFT_SHARE = 0.05
# Loud speech in one part of a take, amid more soft speech than this, is a guest or a shout.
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
    at_both_ends: float  # the share of soft speech in the first or last second, whichever is less


# Logistic regression: tests/benchmarks/background_weights.py fits and prints these.
WEIGHTS = Cues(
    gap_db=0.89,
    log_share=1.54,
    log_stretches=3.72,
    pause_share=-3.57,
    semitones=0.72,
    log_timbre=0.9,
    at_both_ends=7.36,
)
THRESHOLD = 13.61
MIN_GAP_DB = 6  # an expressive speaker swings this much, and sounds like two voices
# Less adds under a fifth to a speaker's seconds, and is too often the low ends of their sentences.
MIN_CUT_SHARE = 1 / 6


def background_frames(samples: Samples, powers: Floats, voiced: Mask) -> Mask:
    """Mark the voiced frames that are only someone else's speech, well behind the speaker."""
    soft, cues = soft_speech(samples, powers, voiced)
    if cues is None or cues.gap_db < MIN_GAP_DB or soft.sum() < MIN_CUT_SHARE * voiced.sum():
        return np.zeros_like(voiced)
    return soft if np.dot(WEIGHTS, cues) > THRESHOLD else np.zeros_like(voiced)


def soft_speech(samples: Samples, powers: Floats, voiced: Mask) -> tuple[Mask, Cues | None]:
    """Mark the speech that is well under the speaker's level, with its cues if it is in doubt."""
    if voiced.sum() < 2 * MIN_SOFT_FRAMES:
        return np.zeros_like(voiced), None
    levels = _levels(powers, WORD_FRAMES)
    top = float(np.quantile(levels[voiced], 0.9))
    near = _with_edges(_words(levels, *(top - under for under in FIRST_DB)))
    if not _both_are_heard(voiced, near):
        return voiced & ~near, None
    low = float(np.median(levels[voiced & ~near]))
    high = float(np.quantile(levels[voiced & near], 0.75))
    words = _words(levels, *(low + share * (high - low) for share in SHARES))
    near = _with_edges(words & (_levels(powers, SOUND_FRAMES) > low + SOUND_SHARE * (high - low)))
    soft, loud = voiced & ~near, voiced & near
    share = soft.sum() / voiced.sum()
    if not _both_are_heard(voiced, near):
        return soft, None
    if share > MAX_SHARE_BEHIND_ONE and (len(runs(near)) == 1 or _one_after_other(loud, soft)):
        return soft, None

    ours, theirs = (Traits.of(samples, powers, each, COMPARED_FRAMES) for each in (loud, soft))
    stretches = sum(soft[start:end].mean() > 0.25 for start, end in runs(~near))
    pauses = np.diff(runs(~voiced))
    # Each is capped where more of it says no more, so that no cue can decide alone.
    return soft, Cues(
        gap_db=min(top - float(np.quantile(levels[soft], 0.9)), 12),
        log_share=np.log(share),
        log_stretches=np.log(min(stretches, 8) + 0.5),
        pause_share=pauses[pauses >= MIN_PAUSE_FRAMES].sum() / len(voiced),
        semitones=min(abs(ours.semitones() - theirs.semitones()), 5),
        log_timbre=np.log(np.clip(ours.timbre_distance(theirs), 0.05, 1)),
        at_both_ends=min(soft[:FRAMES_PER_S].mean(), soft[-FRAMES_PER_S:].mean()),
    )


def _levels(powers: Floats, frames: int) -> Floats:
    smoothed = np.convolve(np.sqrt(powers), np.ones(frames, np.float32), "same") / frames
    return (20 * np.log10(smoothed + 1e-9)).astype(np.float32)


def _words(levels: Floats, stays_over: float, reaches: float) -> Mask:
    words = np.zeros(len(levels), bool)
    for start, end in runs(levels > stays_over):
        words[start:end] = levels[start:end].max() > reaches
    return words


def _with_edges(words: Mask) -> Mask:
    """Add each word's faint start and end, and the short gaps between words."""
    near = words.copy()
    for start, end in runs(words):
        near[max(start - BEFORE_FRAMES, 0) : end + AFTER_FRAMES] = True
    for start, end in runs(~near):
        near[start:end] = end - start < MIN_STRETCH_FRAMES
    return near


def _one_after_other(loud: Mask, soft: Mask) -> bool:
    """Return whether the loud speech is all at one end, and not amid the soft speech."""
    first, last = np.flatnonzero(loud)[[0, -1]]
    before, after = soft[:first].sum(), soft[last:].sum()
    return bool(min(before, after) < MIN_STRETCH_FRAMES and max(before, after) > 0.8 * soft.sum())


def _both_are_heard(voiced: Mask, near: Mask) -> bool:
    least = max(MIN_SOFT_FRAMES, MIN_SOFT_SHARE * voiced.sum())
    return bool(min((voiced & near).sum(), (voiced & ~near).sum()) >= least)
