"""Draft transcripts and detect their language, with Whisper.

Evidence of `wrong_language`: `expected` and `detected` (language codes), `probability` (that the
take is in the expected language) and `limit`.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from qc.audio.samples import Clip
from qc.rules import Finding
from qc.speech.languages import probability_of, sounding_like, whisper_code
from qc.speech.whisper.store import folder_of, is_ready, prepare
from qc.speech.whisper.windows import windows

if TYPE_CHECKING:
    from qc.speech.whisper.engine import Hypothesis

__all__ = ["DEFAULT_MODEL", "Transcript", "is_ready", "prepare", "transcribe", "wrong_language"]

DEFAULT_MODEL = "openai/whisper-small"
# Losing to another language is not enough: an accent or borrowed words split Whisper's vote.
MIN_PROBABILITY = 0.1
MIN_VOICED_S = 4.0


@dataclass(frozen=True)
class Transcript:
    text: str
    pieces: list[list[Any]]  # [start_s, end_s, text]
    language: str | None  # as detected; None where there are no words
    # Of the language asked for, with those that sound like it; None if Whisper cannot tell.
    expected_probability: float | None
    model: str


def transcribe(
    clips: Sequence[Clip],
    model: str,
    language: str | None,
    progress: Callable[[], None] | None = None,
    *,
    threads: int | None = None,
) -> list[Transcript]:
    """Transcribe each clip in `language`.

    With None, or a language that the model does not know, it is written in the one detected.
    `threads` defaults to BATAO_WHISPER_THREADS, or one. Raises ModelUnavailable.
    """
    # Imported late, so that a web server can ask `is_ready` without loading CTranslate2.
    from qc.speech.whisper.decoding import transcribe_windows
    from qc.speech.whisper.engine import load

    beat = progress or (lambda: None)
    prepare(model, lambda name, done, total: beat())
    engine = load(folder_of(model), threads or int(os.environ.get("BATAO_WHISPER_THREADS") or 1))
    asked = whisper_code(language or "")
    code = asked if asked in engine.languages else None
    parts_of = defaultdict(list)
    cut = [window for clip in dict.fromkeys(clips) for window in windows(clip)]
    for part in sorted(
        transcribe_windows(engine, cut, code, beat), key=lambda part: part.window.start_s
    ):
        if part.text:
            parts_of[part.window.clip].append(part)
    return [_transcript(parts_of[clip], model, code) for clip in clips]


def wrong_language(transcript: Transcript, expected: str, voiced_s: float) -> Finding | None:
    """Flag a take in another language. `transcript` must have been made in `expected`."""
    probability = transcript.expected_probability
    if probability is None or probability >= MIN_PROBABILITY or voiced_s < MIN_VOICED_S:
        return None
    if transcript.language in sounding_like(whisper_code(expected)):
        return None
    evidence = {
        "expected": expected,
        "detected": transcript.language,
        "probability": probability,
        "limit": MIN_PROBABILITY,
    }
    return Finding("wrong_language", False, evidence)


def _transcript(parts: Sequence["Hypothesis"], model: str, code: str | None) -> Transcript:
    weights = [part.window.voiced_s for part in parts]
    voiced_s = sum(weights)
    detected: dict[str, float] = defaultdict(float)
    for part, weight in zip(parts, weights, strict=True):
        for language, probability in part.languages.items():
            detected[language] += probability * weight / voiced_s
    return Transcript(
        text=" ".join(part.text for part in parts),
        pieces=[[round(p.window.start_s, 2), round(p.window.end_s, 2), p.text] for p in parts],
        language=max(detected, key=detected.__getitem__, default=None),
        expected_probability=round(probability_of(code, detected), 4)
        if code and detected
        else None,
        model=model,
    )
