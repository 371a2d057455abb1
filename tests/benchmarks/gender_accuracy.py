"""Gender F1, with the boundary's constants chosen on the other fold's speakers."""

from collections import Counter

import numpy as np

from qc.speech import gender

OUTPUTS, FOLDS = 4, (0, 1)


def report(takes, voices, targets):
    cues = [gender.cues(take.clip, voices[take]) for take in takes]
    heard = [(take, *found) for take, found in zip(takes, cues, strict=True) if found]
    boundaries = [_fit([row for row in heard if row[0].fold != fold]) for fold in FOLDS]
    guesses = {take: boundaries[take.fold].gender(hertz, e) for take, hertz, e in heard}
    pairs = [(take.gender, guesses.get(take)) for take in takes]
    wrong = Counter(take.speaker for take, guess in guesses.items() if guess != take.gender)
    print(f"Gender (labelled, estimated): {dict(Counter(pairs))}; wrong clips of {dict(wrong)}")
    f1 = _f1(pairs)
    figure = f"gender F1 over {len(takes)} clips: {f1:.1%} (target 96%)"
    targets.expect(f1 >= 0.96, figure, name="gender F1", value=f1)

    votes = {(take.speaker, take.gender): Counter() for take in takes}
    for take, guess in guesses.items():
        votes[take.speaker, take.gender][guess] += 1
    by_speaker = [(true, max(own, key=own.get, default=None)) for (_, true), own in votes.items()]
    print(
        f"       over {len(votes)} speakers, by the majority of their clips: {_f1(by_speaker):.1%}"
    )
    alone = [(take.gender, gender.estimate(take.clip)) for take in takes]
    print(f"       as shipped (not held out), with no voice given: {_f1(alone):.1%}")
    print(f"       chosen on all speakers: {_fit(heard)}")


def _f1(pairs):
    """The mean of both classes' F1. No estimate counts as a miss."""
    true, guess = np.array(pairs, object).T
    hits = {name: ((true == name) & (guess == name)).sum() for name in ("female", "male")}
    return np.mean([2 * n / ((true == c).sum() + (guess == c).sum()) for c, n in hits.items()])


def _fit(rows):
    """The outputs that part the classes best, then each cue weighted by gap over variance."""
    takes, hertz, embeddings = zip(*rows, strict=True)
    clips = Counter(take.speaker for take in takes)
    weights = np.array([1 / clips[take.speaker] for take in takes])
    female = np.array([take.gender == "female" for take in takes])

    def parting(values):
        means = [np.average(values, 0, weights * side) for side in (female, ~female)]
        centred = values - np.where(female[:, None], *means)
        return means[0] - means[1], np.average(centred**2, 0, weights), np.mean(means, axis=0)

    gap, variance, _ = parting(np.array(embeddings))
    order = np.argsort(gap / np.sqrt(variance + 1e-4)).tolist()
    outputs = sorted(order[-OUTPUTS:]), sorted(order[:OUTPUTS])
    timbres = [gender.Boundary(*outputs, 0, 0).timbre(e) for e in embeddings]
    gap, variance, middle = parting(np.column_stack([np.log2(hertz), timbres]))
    slope = (gap / variance)[1] / (gap / variance)[0]
    dividing = 2 ** (middle[0] + slope * middle[1])
    return gender.Boundary(*outputs, round(dividing), round(float(slope), 1))
