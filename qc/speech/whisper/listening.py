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
        elif _implausible(heard) or _doubtful_language(heard, language):
            again.append(heard.window)
        else:
            kept.append(heard)
    for heard in hear(parts, full=False):
        if _implausible(heard):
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


def _implausible(heard: Heard) -> bool:
    too_few = len(heard.text.encode()) <= MIN_BYTES * max(0, heard.window.voiced_s - 1)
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
    if heard.no_speech > 0.6 and heard.log_probability < -1:
        return replace(heard, text="")
    if _runaway(heard):  # more than anyone could have said: the loop is Whisper's own
        return replace(heard, text=LOOP.sub(r"\1\1", heard.text).strip())
    return heard
