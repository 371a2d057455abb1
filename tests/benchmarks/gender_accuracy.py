"""Gender F1, with the boundary's constants chosen on other speakers than those scored."""

from collections import Counter
from statistics import multimode

import numpy as np

from qc.speech import gender
from tests.benchmarks.voice_data import by_speaker, clip_of, cross_validation
from tests.qc.sounds import at_8_khz

OUTPUTS = 4
LABELLED = ("speech", "learners", "indic")


def report(sets, voices, targets):
    labelled = {name: [take for take in sets[name] if take.gender] for name in LABELLED}
    takes = [take for own in labelled.values() for take in own]
    wide = {take: gender.cues(take.clip, voices[take]) for take in takes}
    narrow = {take: gender.cues(clip_of(at_8_khz(take.clip.samples))) for take in takes}
    heard = [(take, *found) for take, found in wide.items() if found]
    boundaries = {}
    for others, scored in cross_validation(by_speaker(takes)):
        if speakers := [case[0] for case in scored if len(case) == 1]:
            fitted = _fit([row for row in heard if row[0].speaker in others])
            boundaries |= dict.fromkeys(speakers, fitted)
    print(f"Gender, chosen on all speakers: {_fit(heard)}")
    for name, cues in [("gender F1", wide), ("gender F1 at 8 kHz", narrow)]:
        guesses = {t: found and boundaries[t.speaker].gender(*found) for t, found in cues.items()}
        speakers = _by_majority(takes, guesses)
        f1 = _f1(speakers.values())
        wrong = sorted(speaker for speaker, (true, guess) in speakers.items() if true != guess)
        figure = f"{name} over {len(speakers)} speakers: {f1:.1%}; wrong {wrong} (target 96%)"
        targets.expect(f1 >= 0.96, figure, name=name, value=f1)
        for part, own in {"all": takes, **labelled}.items():
            f1 = _f1((take.gender, guesses[take]) for take in own)
            print(f"       over {len(own)} clips of {part}: {f1:.1%}")
        shipped = {t: found and gender.BOUNDARY.gender(*found) for t, found in cues.items()}
        print(f"       as shipped, speakers: {_f1(_by_majority(takes, shipped).values()):.1%}")


def _by_majority(takes, guesses):
    """Each speaker's label, and the estimate for most of their clips. A tie is no estimate."""
    found = {}
    for speaker, own in by_speaker(takes).items():
        votes = multimode(filter(None, (guesses[take] for take in own)))
        found[speaker] = own[0].gender, votes[0] if len(votes) == 1 else None
    return found


def _f1(pairs):
    """The mean of both classes' F1. No estimate counts as a miss."""
    true, guess = np.array(list(pairs), object).T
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
