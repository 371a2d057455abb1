"""A long talk among six voices, assembled from the clips that have transcripts, with captions.

Each word's speaker is known exactly. Its time within its clip is not: words are laid over the
clip's speech by their syllables, each stretched or shrunk at random.
"""

import csv
import re
from collections import defaultdict
from itertools import cycle

import numpy as np

from qc.audio.samples import RATE, to_samples
from tests.qc.sounds import load, measure
from tests.support.needs import SHARED

SHARES = (0.3, 0.25, 0.15, 0.12, 0.1, 0.08)  # of the turns
MEDIAN_TURN_S, TURN_SPREAD, LONGEST_TURN_S = 5.0, 1.0, 90.0  # log-normal
PHRASE_PAUSE_S = 0.2
LINE = 42  # letters


def phrases_by_voice(chance):
    """For each voice, (samples, the pause that followed, words) for each stretch between pauses."""
    with (SHARED / "speech" / "index.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    voices = defaultdict(list)
    for row in (row for row in rows if row["transcript"]):
        samples = load(SHARED / "speech" / row["file"])
        voices[row["speaker"]] += _phrases(samples, row["transcript"].split(), chance)
    return list(voices.values())


def _phrases(samples, texts, chance):
    spans = []
    for start, end in measure(samples).speech:
        if spans and start - spans[-1][1] < PHRASE_PAUSE_S:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    syllables = np.array([max(1, len(re.findall("[aeiouy]+", text))) for text in texts])
    lengths = syllables * chance.lognormal(0, 0.3, len(texts))
    span_ends = np.cumsum([end - start for start, end in spans])
    middles = (lengths.cumsum() - lengths / 2) / lengths.sum() * span_ends[-1]
    homes = np.searchsorted(span_ends, middles)
    for place, (start, end) in enumerate(spans):
        own = np.flatnonzero(homes == place)
        if len(own):
            edges = np.append(0, lengths[own].cumsum()) / lengths[own].sum() * (end - start)
            pause = spans[place + 1][0] - end if place + 1 < len(spans) else 0.6
            words = [(edges[n], edges[n + 1], texts[word]) for n, word in enumerate(own)]
            yield samples[round(start * RATE) : round(end * RATE)], pause, words


def assemble(seconds, seed):
    """The samples, and (start_s, end_s, word, voice) in order."""
    chance = np.random.default_rng(seed)
    voices = [cycle(phrases) for phrases in phrases_by_voice(chance)]
    samples = chance.integers(-20, 21, round(seconds * RATE), np.int16)  # No digital silence.
    words, at, voice = [], 0.5, None
    while True:
        others = np.where(np.arange(len(SHARES)) == voice, 0, SHARES)
        voice = int(chance.choice(len(SHARES), p=others / others.sum()))
        until = at + min(chance.lognormal(np.log(MEDIAN_TURN_S), TURN_SPREAD), LONGEST_TURN_S)
        gain, pause = 10 ** (chance.uniform(-4, 2) / 20), 0
        while at < until:
            at += pause
            sound, pause, said = next(voices[voice])
            place = slice(round(at * RATE), round(at * RATE) + len(sound))
            if place.stop > len(samples):
                return samples, sorted(words)
            samples[place] = to_samples(samples[place] + sound * gain)
            words += [(at + start, at + end, text, voice) for start, end, text in said]
            at += len(sound) / RATE
        # One change in ten overlaps, and three in ten have no pause at all.
        at += chance.choice([-0.2, 0, chance.uniform(0.1, 1.2)], p=[0.1, 0.3, 0.6])


def _filled(words, letters):
    """Groups that are broken by length or a long pause, never for a change of speaker."""
    groups = []
    for word in words:
        fits = groups and sum(len(each[2]) + 1 for each in [*groups[-1], word]) <= letters
        if fits and word[0] - groups[-1][-1][1] < 1:
            groups[-1].append(word)
        else:
            groups.append([word])
    return groups


def clock(seconds):
    ms = max(round(seconds * 1000), 0)
    return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}.{ms % 1000:03}"


def rolling_vtt(words, seed=0):
    """As automatic captions come. Each word's time is out by 50 ms (standard deviation)."""
    starts = np.sort(
        [w[0] for w in words] + np.random.default_rng(seed).normal(0, 0.05, len(words))
    )
    starts = np.maximum.accumulate(starts - 0.07 * np.arange(len(words))) + 0.07 * np.arange(
        len(words)
    )
    lines = _filled([(start, *word[1:]) for start, word in zip(starts, words, strict=True)], LINE)
    ends = [line[0][0] for line in lines[1:]] + [max(words[-1][1], starts[-1]) + 0.3]
    cues, shown = ["WEBVTT\nKind: captions\nLanguage: en"], " "
    for line, end in zip(lines, ends, strict=True):
        timed = line[0][2] + "".join(f"<{clock(word[0])}><c> {word[2]}</c>" for word in line[1:])
        cues.append(f"{clock(line[0][0])} --> {clock(end - 0.01)} align:start\n{shown}\n{timed}")
        shown = " ".join(word[2] for word in line)
        cues.append(f"{clock(end - 0.01)} --> {clock(end)} align:start\n{shown}\n ")
    return "\n\n".join(cues).encode()


def plain_srt(words, seed=0):
    """Two lines' worth to a cue. Its start is out by 150 ms, and it lingers for up to 0.5 s."""
    chance, groups, cues = np.random.default_rng(seed), _filled(words, 2 * LINE), []
    starts = sorted(group[0][0] + chance.normal(0, 0.15) for group in groups)
    for group, start, following in zip(groups, starts, [*starts[1:], np.inf], strict=True):
        end = min(max(group[-1][1], start) + chance.uniform(0, 0.5), following)
        times = f"{clock(start)} --> {clock(end)}".replace(".", ",")
        cues.append(f"{len(cues) + 1}\n{times}\n{' '.join(word[2] for word in group)}\n")
    return "\n".join(cues).encode()
