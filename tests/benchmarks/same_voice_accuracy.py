"""One voice on two accounts, among the labelled speakers."""

from dataclasses import dataclass, replace

import numpy as np

from qc.speech.similarity import GE2E_SCALE
from qc.speech.voice_matching import groups, matches, voice_print
from tests.benchmarks.voice_data import by_speaker

RATIOS = np.arange(0.2, 0.7, 0.005)


@dataclass(frozen=True, eq=False)
class Account:
    speaker: str
    fold: int
    vector: np.ndarray | None
    seconds: float


def whole(takes):
    return [takes]


def in_order(takes):
    """For a crowd speaker, this leaves one account a single clip of 1 to 6 s."""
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


def report(takes, voices, targets):
    everyone = accounts(takes, voices, evenly)
    split, speakers = _split_speakers(everyone), len(by_speaker(takes))
    found, flagged = _held_out(everyone)
    figure = f"split speakers found: {len(found)} of {len(split)}; missed {sorted(split - found)}"
    targets.expect(len(found) >= 0.9 * len(split), f"{figure} (target 90%)")
    figure = f"grouped with someone else: {len(flagged)} of {speakers} {sorted(flagged)}"
    share = len(flagged) / speakers
    targets.expect(
        share <= 0.02, f"{figure} (target 2%)", name="honest speakers grouped", value=share
    )
    print(f"       chosen on all speakers: ratio {_choose(everyone):.3f}")
    found, flagged = _held_out(accounts(takes, voices, in_order))
    print(f"       split in order instead: {len(found)} found, {sorted(flagged)} flagged")
    for way in (evenly, in_order, whole):
        found, flagged = _outcome(accounts(takes, voices, way), GE2E_SCALE.match_ratio)
        print(f"       as shipped, {way.__name__}: {len(found)} found, {sorted(flagged)} flagged")


def _held_out(everyone):
    """Each fold is scored among all the accounts, with a ratio chosen on the other fold alone."""
    found, flagged = set(), set()
    ratios = [_choose([each for each in everyone if each.fold != fold]) for fold in (0, 1)]
    for fold, ratio in enumerate(ratios):
        ours = {account.speaker for account in everyone if account.fold == fold}
        paired, mixed = _outcome(everyone, ratio)
        found, flagged = found | paired & ours, flagged | mixed & ours
    print(f"Same voice: ratios {np.round(ratios, 3)}")
    return found, flagged


def _split_speakers(campaign):
    names = [account.speaker for account in campaign]
    return {name for name in names if names.count(name) > 1}


def _outcome(campaign, ratio):
    """Speakers whose two accounts share a group, and speakers in a group with someone else."""
    heard = [account for account in campaign if account.vector is not None]
    prints, seconds = [a.vector for a in heard], [a.seconds for a in heard]
    paired, mixed = set(), set()
    for group in groups(matches(prints, replace(GE2E_SCALE, match_ratio=ratio), seconds)):
        members = [heard[row] for row in group.members]
        paired |= _split_speakers(members)
        if len(names := {account.speaker for account in members}) > 1:
            mixed |= names
    return paired, mixed


def _choose(campaign):
    """Midway between the strictest ratio that finds 90% and the loosest that flags nobody."""
    outcomes = {ratio: _outcome(campaign, ratio) for ratio in RATIOS}
    wanted = 0.9 * len(_split_speakers(campaign))
    clean = max(ratio for ratio, (_, mixed) in outcomes.items() if not mixed)
    enough = [ratio for ratio, (paired, _) in outcomes.items() if len(paired) >= wanted]
    return (clean + min(enough, default=clean)) / 2
