"""Fit the weights that tell background speech from a speaker's own, and print them.

    python -m tests.benchmarks.background_weights

It uses none of the speakers that bench_fair_credit scores, in front or behind.
"""

import csv
from collections import defaultdict

import numpy as np

from qc.audio.background import Cues, soft_speech
from qc.audio.levels import frame_powers
from qc.audio.samples import RATE
from tests.qc import scenes
from tests.qc.sounds import load, louder, under_noise
from tests.support.needs import shared

# These count three times, since cutting an ordinary take is the worst mistake.
UNALTERED = ("as it is", "fluent", "hesitant", "word by word")


def by_speaker(folder, prefix=""):
    paths = defaultdict(list)
    with (shared(folder) / "index.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["speaker"].startswith(prefix):
                paths[row["speaker"]].append(shared(folder) / row["file"])
    return list(paths.values())


def joined(paths, seconds):
    return np.concatenate([load(path) for path in paths[:10]])[: seconds * RATE]


def televisions(*, scored):
    """Other LibriSpeech readers for scoring than for fitting. Every second one is in a room."""
    readers = by_speaker("speech", "ls")[-10:] if scored else by_speaker("speech", "ls")[26:-10]
    clips = [joined(paths, 60) for paths in readers]
    return [scenes.in_a_room(clip) if n % 2 else clip for n, clip in enumerate(clips)]


def takes():
    learners, readers = by_speaker("learners"), by_speaker("speech", "ls")[:26]
    malayalam = by_speaker("malayalam")
    short = [
        joined(paths[:3], 5 + n % 10) for n, paths in enumerate(readers + learners + malayalam)
    ]
    short += [joined(paths, 8) for paths in by_speaker("indic")[::4]]
    long = [joined(paths, 50) for paths in learners[1::7] + malayalam[::4]]
    noises = sorted(shared("noise").iterdir())
    for n, clip in enumerate(louder(clip, -6) for clip in short + long):
        take = under_noise(clip, load(noises[5 * n % len(noises)]), 18) if n % 3 == 2 else clip
        if scenes.all_speech(take).sum() >= 150:
            yield take


def versions(take, other, chance):
    fluent = scenes.without_pauses(take)
    words = scenes.with_pauses(fluent, *chance.uniform((0.3, 0.6), (0.9, 1.2)))
    plain, hesitant, halting = (
        scenes.between_taps(each, *chance.uniform(0, 1.5, 2))
        for each in (take, scenes.with_pauses(take), words)
    )
    yield from zip(UNALTERED, (plain, fluent, hesitant, halting), strict=True)
    for name, alter in scenes.OWN_VOICE.items():
        yield name, alter((plain, fluent)[chance.integers(2)])
    yield "interrupted", scenes.interrupted(plain, other)
    for name, alone in (("as it is", plain), ("hesitant", hesitant), ("word by word", halting)):
        decibels = chance.choice([10, 10, 15])
        yield f"behind by {decibels}: {name}", scenes.with_speech_behind(alone, other, decibels)


def scenes_heard():
    others, chance = televisions(scored=False), np.random.default_rng(0)
    for n, take in enumerate(takes()):
        for name, samples in versions(take, others[n % len(others)], chance):
            yield name, samples, scenes.all_speech(samples)


def examples(heard):
    for name, samples, voiced in heard:
        soft, cues = soft_speech(samples, frame_powers(samples), voiced)
        yield name, cues, voiced.sum(), soft.sum()


def fit(found):
    """Return the weights and the threshold. An example counts for more the more is at stake."""
    doubtful = [each for each in found if each[1]]
    cues = np.array([(*cues, 1) for _, cues, _, _ in doubtful])
    behind = np.array([name.startswith("behind") for name, *_ in doubtful])
    stakes = np.array(
        [
            np.sqrt(soft / heard) * (3 if name in UNALTERED else 1)
            for name, _, heard, soft in doubtful
        ]
    )
    weights, ridge = np.zeros(cues.shape[1]), 0.005 * np.eye(cues.shape[1])
    for _ in range(25):
        likely = 1 / (1 + np.exp(-cues @ weights))
        curvature = cues.T @ (cues * (stakes * likely * (1 - likely))[:, None]) + ridge
        weights += np.linalg.solve(
            curvature, cues.T @ (stakes * (behind - likely)) - ridge @ weights
        )
    return Cues(*weights[:-1].round(2).tolist()), round(-float(weights[-1]), 2)


if __name__ == "__main__":
    weights, threshold = fit(list(examples(scenes_heard())))
    print(f"WEIGHTS = {weights}\nTHRESHOLD = {threshold}")
