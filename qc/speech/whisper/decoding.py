"""Decode windows the cheap way first, and again with more care where the result looks wrong."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import regex

from qc.speech.languages import probability_of
from qc.speech.whisper.engine import FULL_S, Engine, Hypothesis
from qc.speech.whisper.windows import Window, split

BATCH, BATCH_S, FULL_BATCH = 12, 130.0, 3
SHORT_S = 8.0
# For each voiced second. Ordinary speech has about 17 letters; bytes suit Chinese as well.
MIN_BYTES, MAX_LETTERS = 7, 32
DOUBTFUL_LANGUAGE = 0.2
BRIEF_S = 1.5  # of voice: a sneeze or a bark that passed for speech is shorter
MIN_LOG_PROBABILITY, MAX_NO_SPEECH = -1.0, 0.6  # Whisper's authors' limits
SAID_AS_A_WORD = regex.compile(r"\d|\b[A-Z]\b")
ECHO = regex.compile(r"(.{10,})\W*\1")
LOOP = regex.compile(r"(.{2,}?)\1{2,}.*")


def transcribe_windows(
    engine: Engine, windows: Sequence[Window], language: str | None, beat: Callable[[], None]
) -> list[Hypothesis]:
    def decode(some: Sequence[Window], *, full: bool) -> list[Hypothesis]:
        hypotheses = []
        for batch in batches(some, FULL_BATCH if full else BATCH):
            heard = engine.hear(batch, FULL_S if full else 0)
            beat()
            hypotheses += engine.write(heard, language)
            beat()
        return hypotheses

    code = engine.code_of(language)
    kept, parts, again = [], [], []
    for hypothesis in decode(windows, full=False):
        # Whisper collapses a sentence that is really said many times, or never stops writing it.
        # In short parts it is written once each time, so a real loop survives the retry.
        if _implausible(hypothesis) and hypothesis.window.seconds > SHORT_S:
            parts += split(hypothesis.window, SHORT_S)
        elif _needs_full_window(hypothesis, code):
            again.append(hypothesis.window)
        else:
            kept.append(hypothesis)
    for hypothesis in decode(parts, full=False):
        if _needs_full_window(hypothesis, code):
            again.append(hypothesis.window)
        else:
            kept.append(hypothesis)
    return [_without_hallucination(hypothesis) for hypothesis in kept + decode(again, full=True)]


def batches(windows: Sequence[Window], size: int, least_s: float = 0) -> Iterator[list[Window]]:
    """Batch windows of like lengths, since each is padded to the longest, or to `least_s`."""
    batch: list[Window] = []
    for window in sorted(windows, key=lambda window: window.seconds):
        seconds = max(window.seconds, least_s)
        if batch and (
            len(batch) == size
            or seconds * (len(batch) + 1) > BATCH_S
            or seconds > 1.25 * max(batch[0].seconds, least_s) + 2
        ):
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


def _needs_full_window(hypothesis: Hypothesis, language: str | None) -> bool:
    """Return whether to decode again with a full 30 s of input.

    On a shortened input Whisper writes short speech twice, and is less sure of everything.
    """
    echoed = hypothesis.window.seconds <= SHORT_S and bool(ECHO.search(hypothesis.text))
    return (
        echoed
        or _implausible(hypothesis)
        or not_speech(hypothesis)
        or doubtful_language(hypothesis, language)
    )


def not_speech(hypothesis: Hypothesis) -> bool:
    suspect = hypothesis.no_speech > MAX_NO_SPEECH or hypothesis.window.voiced_s < BRIEF_S
    return suspect and hypothesis.log_probability < MIN_LOG_PROBABILITY


def _implausible(hypothesis: Hypothesis) -> bool:
    spelled_out = SAID_AS_A_WORD.sub("word ", hypothesis.text)
    too_few = len(spelled_out.encode()) <= MIN_BYTES * max(0, hypothesis.window.voiced_s - 1)
    return too_few or runaway(hypothesis)


def runaway(hypothesis: Hypothesis) -> bool:
    return hypothesis.ran_out or len(hypothesis.text) > MAX_LETTERS * (
        hypothesis.window.voiced_s + 0.5
    )


def doubtful_language(hypothesis: Hypothesis, language: str | None) -> bool:
    if not hypothesis.languages:
        return False
    if language is None:
        return max(hypothesis.languages.values()) < 0.5
    return probability_of(language, hypothesis.languages) < DOUBTFUL_LANGUAGE


def _without_hallucination(hypothesis: Hypothesis) -> Hypothesis:
    if not_speech(hypothesis):
        return replace(hypothesis, text="")
    if runaway(hypothesis):  # more than anyone could have said: the loop is Whisper's own
        return replace(hypothesis, text=LOOP.sub(r"\1\1", hypothesis.text).strip())
    return hypothesis
