"""Flag captions that do not fit the audio, from their times alone.

The evidence of `captions_misfit` is `why` (a sentence), `cause`, `share` and `limit`.
"""

from itertools import pairwise

import numpy as np

from qc.captions.alignment import OVERFLOW_S, Rows, Speech, group_by_start
from qc.captions.cues import is_tag
from qc.rules import Finding

FLAG = "captions_misfit"
NEAR_S = 0.35
MAX_LETTERS_A_SECOND = 60  # Ordinary speech has about 17.
CAPTION_PAUSE_S, WORD_PAUSE_S, AUDIO_PAUSE_S = 0.4, 1.0, 0.2
MIN_PAUSES = 15
SHIFTS_S = (-13, -11, -7, -5, -3, 3, 5, 7, 11, 13)
# Cause: the most that is let pass, and what a reviewer reads.
CAUSES = {
    "past_end": (0.01, "{:.0%} of the captions' words come after the audio ends."),
    "crammed": (0.2, "{:.0%} of the captions' words come faster than anyone speaks."),
    "no_speech": (0.25, "{:.0%} of the captions' words fall where no speech was heard."),
    "uncaptioned": (0.4, "{:.0%} of the speech has no captions."),
    "out_of_step": (0.75, "{:.0%} of the captions' pauses are not the audio's, chance aside."),
}


def misfit(words: Rows, speech: Rows, duration_s: float) -> Finding | None:
    for cause, share in shares(words, speech, duration_s).items():
        limit, why = CAUSES[cause]
        if share > limit:
            figures = {"cause": cause, "share": round(share, 2), "limit": limit}
            return Finding(FLAG, False, {"why": why.format(share), **figures})
    return None


def shares(words: Rows, speech: Rows, duration_s: float) -> dict[str, float]:
    detected = Speech(speech)
    cues = [cue for cue in group_by_start(words) if not all(map(is_tag, cue[2]))]
    counts = dict.fromkeys(("past_end", "crammed", "no_speech"), 0)
    covered_s = reached = 0.0
    for start, end, texts in cues:
        if start >= duration_s - OVERFLOW_S:
            counts["past_end"] += len(texts)
        elif sum(map(len, texts)) > MAX_LETTERS_A_SECOND * (end - start + NEAR_S):
            counts["crammed"] += len(texts)
        elif not detected.within(start - NEAR_S, end + NEAR_S):
            counts["no_speech"] += len(texts)
        covered_s += sum(
            b - a for a, b in detected.within(max(start - NEAR_S, reached), end + NEAR_S)
        )
        reached = end + NEAR_S
    total, voiced_s = sum(len(cue[2]) for cue in cues), sum(b - a for a, b in speech)
    return {
        **{cause: count / max(total, 1) for cause, count in counts.items()},
        "uncaptioned": 1 - covered_s / voiced_s if voiced_s else 0.0,
        "out_of_step": _out_of_step(cues, speech),
    }


def _out_of_step(cues: Rows, speech: Rows) -> float:
    """Measure how often speech resumes where the captions do: 0 if always, 1 if only by chance.

    Another video's captions can cover all of the speech, and only this tells them apart.
    """
    resumed = [
        after[0]
        for (start, end, texts), after in pairwise(cues)
        if after[0] - end >= CAPTION_PAUSE_S
        or (len(texts) == 1 and after[0] - start >= WORD_PAUSE_S)
    ]
    onsets = np.array([b[0] for a, b in pairwise(speech) if b[0] - a[1] >= AUDIO_PAUSE_S])
    if min(len(resumed), len(onsets)) < MIN_PAUSES:
        return 0.0
    times = np.add.outer([0, *SHIFTS_S], resumed)
    missed = np.searchsorted(onsets, times - NEAR_S) == np.searchsorted(onsets, times + NEAR_S)
    by_chance = missed[1:].mean()
    return min(float(missed[0].mean() / by_chance), 1.0) if by_chance else 0.0
