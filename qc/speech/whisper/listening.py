"""Hears windows the cheap way first, and again with more care where the result looks wrong."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import regex

from qc.speech.spoken_languages import probability_of
from qc.speech.whisper.engine import Engine, Heard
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


def listen(
    engine: Engine, windows: Sequence[Window], language: str | None, beat: Callable[[], None]
) -> list[Heard]:
    def hear(some: Sequence[Window], *, full: bool) -> list[Heard]:
        batches = _batches(some, FULL_BATCH if full else BATCH)
        return [heard for batch in batches for heard in engine.hear(batch, language, full, beat)]

    kept, parts, again = [], [], []
    for heard in hear(windows, full=False):
        # Whisper collapses a sentence that is really said many times, or never stops writing it.
        # In short parts it is written once each time, so a real loop survives the retry.
        if _implausible(heard) and heard.window.seconds > SHORT_S:
            parts += split(heard.window, SHORT_S)
        elif _needs_full_window(heard, language):
            again.append(heard.window)
        else:
            kept.append(heard)
    for heard in hear(parts, full=False):
        if _needs_full_window(heard, language):
            again.append(heard.window)
        else:
            kept.append(heard)
    return [_without_invention(heard) for heard in kept + hear(again, full=True)]


def _batches(windows: Sequence[Window], size: int) -> Iterator[list[Window]]:
    """Of like lengths, since each window is padded to the longest."""
    batch: list[Window] = []
    for window in sorted(windows, key=lambda window: window.seconds):
        if batch and (
            len(batch) == size
            or window.seconds * (len(batch) + 1) > BATCH_S
            or window.seconds > 1.25 * batch[0].seconds + 2
        ):
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


def _needs_full_window(heard: Heard, language: str | None) -> bool:
    """On a shortened input Whisper writes short speech twice, and is less sure of everything."""
    echoed = heard.window.seconds <= SHORT_S and bool(ECHO.search(heard.text))
    return (
        echoed or _implausible(heard) or _not_speech(heard) or _doubtful_language(heard, language)
    )


def _not_speech(heard: Heard) -> bool:
    suspect = heard.no_speech > MAX_NO_SPEECH or heard.window.voiced_s < BRIEF_S
    return suspect and heard.log_probability < MIN_LOG_PROBABILITY


def _implausible(heard: Heard) -> bool:
    spelled_out = SAID_AS_A_WORD.sub("word ", heard.text)
    too_few = len(spelled_out.encode()) <= MIN_BYTES * max(0, heard.window.voiced_s - 1)
    return too_few or _runaway(heard)


def _runaway(heard: Heard) -> bool:
    return heard.ran_out or len(heard.text) > MAX_LETTERS * (heard.window.voiced_s + 0.5)


def _doubtful_language(heard: Heard, language: str | None) -> bool:
    if not heard.languages:
        return False
    if language is None:
        return max(heard.languages.values()) < 0.5
    return probability_of(language, heard.languages) < DOUBTFUL_LANGUAGE


def _without_invention(heard: Heard) -> Heard:
    if _not_speech(heard):
        return replace(heard, text="")
    if _runaway(heard):  # more than anyone could have said: the loop is Whisper's own
        return replace(heard, text=LOOP.sub(r"\1\1", heard.text).strip())
    return heard
