"""Draws short excerpts at random from credited speech."""

import random
from collections.abc import Mapping, Sequence

EXCERPTS = 2
SPEECH_S = 5.0  # In each. With the pauses and a key press, 200 speakers take under an hour.
MARGIN_S = 0.15  # Around speech, so that no word is cut.
LONGEST_PAUSE_S = 0.6  # A longer one is skipped.

Spans = list[list[float]]


def draw(speech: Mapping[int, Spans], chance: random.Random) -> list[tuple[int, Spans]]:
    """Return each excerpt's take and spans, given the spans of speech in each take.

    The speech is laid end to end and cut into equal parts, and an excerpt is centred on a random
    moment of each. So any second can be heard, and a long run of cheating cannot be missed.
    """
    lengths = {take: _length(spans) for take, spans in speech.items()}
    part_s = sum(lengths.values()) / EXCERPTS
    excerpts = []
    for number in range(EXCERPTS):
        at_s = (number + chance.random()) * part_s
        for take, length_s in lengths.items():
            if at_s < length_s:
                start_s = max(min(at_s - SPEECH_S / 2, length_s - SPEECH_S), 0)
                excerpts.append((take, _cut(speech[take], start_s)))
                break
            at_s -= length_s
    return excerpts


def _length(spans: Sequence[Sequence[float]]) -> float:
    return sum(end - start for start, end in spans)


def _cut(spans: Spans, skip_s: float) -> Spans:
    """Return the spans that hold `SPEECH_S` of speech after `skip_s` of it, with short pauses."""
    cut: Spans = []
    left_s = SPEECH_S
    for start, end in spans:
        begin = start + max(skip_s, 0)
        skip_s -= end - start
        if min(end - begin, left_s) < 0.01:
            continue
        stop = min(end, begin + left_s)
        left_s -= stop - begin
        if cut and begin - cut[-1][1] <= LONGEST_PAUSE_S:
            cut[-1][1] = stop
        else:
            cut.append([begin, stop])
    return [[round(max(start - MARGIN_S, 0), 2), round(end + MARGIN_S, 2)] for start, end in cut]
