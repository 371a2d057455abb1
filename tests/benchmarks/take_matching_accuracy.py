"""Takes compared one by one: a changed voice on an account, and voice ids for loose files."""

from dataclasses import replace
from itertools import combinations
from unittest.mock import patch

import numpy as np

from qc.speech import voice_matching
from tests.benchmarks.same_voice_accuracy import DOUBTFUL, MARGIN
from tests.benchmarks.voice_data import MODEL, SCALE, by_speaker, cross_validation


def changed(own, voices):
    """Whether each of one account's takes is noted as `voice_changed`."""
    embeddings, seconds = [voices[t].embedding for t in own], [t.clip.voiced_s for t in own]
    return [bool(each) for each in voice_matching.voice_changed(embeddings, seconds, MODEL)]


def report_changes(sets, voices):
    for name in ("learners", "speech", "vaani"):
        hosts = [own for own in by_speaker(sets[name]).values() if len(own) > 1]
        honest = [verdict for own in hosts for verdict in changed(own, voices)]
        planted = [
            any(changed([*own, guest], voices))
            for own in hosts
            for guest in sets[name]
            if guest.speaker != own[0].speaker and guest.gender == own[0].gender
            if guest.clip.voiced_s >= 3
        ]
        print(
            f"Voice changed, as shipped, {name}: {sum(honest)} of {len(honest)} own takes noted; "
            f"a note for {np.mean(planted):.1%} of {len(planted)} added takes"
        )


def report_ids(sets, voices, targets):
    learners, pairs, limits = sets["learners"], set(), []
    for others, scored in cross_validation(by_speaker(learners)):
        limits.append(_choose([take for take in learners if take.speaker in others], voices))
        pairs |= _joined(learners, _ids(learners, voices, limits[-1])) & scored
    limit = _choose(learners, voices)
    print(f"Voice ids: limits {min(limits):.3f} to {max(limits):.3f}; on all learners {limit:.3f}")
    targets.expect(
        len(pairs) <= 1, f"pairs of learners who share an id: {sorted(pairs)} (target 1)"
    )
    for name in ("learners", "speech", "vaani"):
        ids = _ids(sets[name], voices, SCALE.same_file)
        names = np.array([take.speaker for take in sets[name]])
        shared, same = np.triu(ids[:, None] == ids, 1), np.triu(names[:, None] == names, 1)
        right = (shared & same).sum()
        print(
            f"       as shipped, {name}: {len(_joined(sets[name], ids))} pairs of speakers joined; "
            f"over pairs of clips, precision {right / shared.sum():.1%}, "
            f"recall {right / same.sum():.1%}"
        )


def _ids(takes, voices, limit):
    embeddings, seconds = [voices[t].embedding for t in takes], [t.clip.voiced_s for t in takes]
    with patch.object(voice_matching, "scale_of", return_value=replace(SCALE, same_file=limit)):
        return np.array(voice_matching.voice_ids(embeddings, MODEL, seconds), float)


def _joined(takes, ids):
    """The pairs of speakers who have an id in common."""
    names = np.array([take.speaker for take in takes])
    return {pair for n in set(ids) for pair in combinations(np.unique(names[ids == n]).tolist(), 2)}


def _choose(takes, voices):
    """A little above the highest limit at which two of these people share an id."""
    takes = [take for take in takes if take.speaker != DOUBTFUL]
    distances = np.arange(0.02, 1, 0.0025)
    return 1 - MARGIN * next(d for d in distances if _joined(takes, _ids(takes, voices, 1 - d)))
