"""Decode windows in an Indian script once each, and cut from them the loops that Whisper makes.

These scripts take so many tokens that a second try costs more than it mends.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import regex

from qc.speech.whisper.decoding import BATCH, batches, doubtful_language, not_speech, runaway
from qc.speech.whisper.engine import FULL_S, TAIL_S, Engine, Hypothesis
from qc.speech.whisper.windows import Window

LEAST_INPUT_S = 16.0  # on less, Whisper mishears more
TELLING_S = 4.0  # of voice; less says little about its language, on any input
LOOP = regex.compile(r"(.+?)\1{2,}.*")


def transcribe_once(
    engine: Engine, windows: Sequence[Window], language: str | None, beat: Callable[[], None]
) -> list[Hypothesis]:
    hypotheses = []
    for batch in batches(windows, BATCH, LEAST_INPUT_S - TAIL_S):
        heard = engine.hear(batch, LEAST_INPUT_S)
        beat()
        for hypothesis in engine.write(heard, language, timed=True):
            hypotheses.append(_language_confirmed(engine, without_loop(hypothesis), language))
            beat()
    return hypotheses


def _language_confirmed(engine: Engine, hypothesis: Hypothesis, language: str | None) -> Hypothesis:
    """Detect a doubtful language again on the full input, which the encoder alone can do."""
    code = engine.code_of(language)
    if code and hypothesis.window.voiced_s >= TELLING_S and doubtful_language(hypothesis, code):
        return replace(hypothesis, languages=engine.hear([hypothesis.window], FULL_S).languages[0])
    return hypothesis


def without_loop(hypothesis: Hypothesis) -> Hypothesis:
    """Keep the words before a runaway loop, and its first round."""
    if not_speech(hypothesis):
        return replace(hypothesis, text="")
    if runaway(hypothesis) and LOOP.search(hypothesis.text):
        return replace(hypothesis, text=LOOP.sub(r"\1", hypothesis.text).strip(), looped=True)
    return hypothesis
