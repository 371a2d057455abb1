"""One voice on two accounts, and two voices taken for one.

The limit is set by the learners: many share a room and a microphone, as a volunteer's team does.
"""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from qc.speech.voice_matching import groups, matches, voice_print
from tests.benchmarks.voice_data import FOLDS, SCALE, by_speaker, cross_validation

MARGIN = 0.9  # of the distance between the two most alike people that a limit is chosen on
# CAM++ hears this learner and 0560 as one person. A match still counts, but sets no limit.
DOUBTFUL = "0960"


@dataclass(frozen=True, eq=False)
class Account:
    speaker: str
    fold: int
    vector: np.ndarray | None
    seconds: float


def whole(takes):
    return [takes]


def in_order(takes):
    return [takes[: len(takes) // 2], takes[len(takes) // 2 :]]


def evenly(takes):
    halves = [[], []]
    for take in sorted(takes, key=lambda take: -take.clip.voiced_s):
        min(halves, key=lambda half: sum(each.clip.voiced_s for each in half)).append(take)
    return halves


def accounts(takes, voices, split):
    found = []
    for own in by_speaker(takes).values():
        for part in filter(None, split(own)):
            seconds = [take.clip.voiced_s for take in part]
            vector = voice_print([voices[take].embedding for take in part], seconds)
            found.append(Account(own[0].speaker, own[0].fold, vector, sum(seconds)))
    return found


def report(sets, voices, targets):
    learners = accounts(sets["learners"], voices, whole)
    halves = accounts(sets["learners"], voices, in_order)
    limits, found, pairs = [], set(), set()
    for others, scored in cross_validation(by_speaker(learners)):
        limits.append(_choose([each for each in learners if each.speaker in others]))
        pairs |= _outcome(learners, limits[-1])[1] & scored
        found |= {name for name in _outcome(halves, limits[-1])[0] if (name,) in scored}
    limit = _choose(learners)
    print(f"Same voice: limits {min(limits):.3f} to {max(limits):.3f}; on all learners {limit:.3f}")
    targets.expect(len(pairs) <= 1, f"pairs of learners matched: {sorted(pairs)} (target 1)")
    for fold in FOLDS:
        half = _choose([each for each in learners if each.fold == fold])
        print(f"       chosen on half, {half:.3f}: {len(_outcome(learners, half)[1])} pairs of all")
    _expect_found("learners", found, halves, targets)

    speech = accounts(sets["speech"], voices, evenly)
    found, pairs = _outcome(speech, limit)
    _expect_found("speech", found, speech, targets)
    share = len(set().union(*pairs)) / len(by_speaker(speech))
    figure = f"speech, grouped with someone else: {share:.1%} {sorted(pairs)} (target 2%)"
    targets.expect(share <= 0.02, figure)

    for name, takes in sets.items():
        _, pairs = _outcome(accounts(takes, voices, whole), SCALE.same_print)
        halves = accounts(takes, voices, evenly if name == "speech" else in_order)
        found, _ = _outcome(halves, SCALE.same_print)
        print(f"       as shipped, {name}: {_found(found, halves)}; matched {sorted(pairs)}")


def _expect_found(name, found, halves, targets):
    share = len(found) / len(_split_speakers(halves))
    figure = f"{name}, {_found(found, halves)} (target 90%)"
    targets.expect(share >= 0.9, figure, name=f"split speakers found in {name}", value=share)


def _found(found, halves):
    split = _split_speakers(halves)
    seconds = np.median([account.seconds for account in halves if account.speaker in split])
    return f"split speakers found: {len(found)} of {len(split)}, with {seconds:.0f} s an account"


def _split_speakers(campaign):
    names = [account.speaker for account in campaign]
    return {name for name in names if names.count(name) > 1}


def _outcome(campaign, limit):
    """Speakers whose two accounts share a group, and pairs of speakers who do."""
    heard = [account for account in campaign if account.vector is not None]
    prints, seconds = [a.vector for a in heard], [a.seconds for a in heard]
    paired, mixed = set(), set()
    for group in groups(matches(prints, replace(SCALE, same_print=limit), seconds)):
        members = [heard[row] for row in group.members]
        paired |= _split_speakers(members)
        mixed.update(combinations(sorted({account.speaker for account in members}), 2))
    return paired, mixed


def _choose(campaign):
    """A little above the similarity of the two most alike of these people."""
    campaign = [account for account in campaign if account.speaker != DOUBTFUL]
    rows = np.array([account.vector * SCALE.allowance(account.seconds) for account in campaign])
    return 1 - MARGIN * (1 - np.triu(rows @ rows.T, 1).max())
