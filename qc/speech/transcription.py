"""Draft transcripts, and the language that was heard, from Whisper."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from qc.speech.clip import Clip
from qc.speech.spoken_languages import probability_of, whisper_code
from qc.speech.whisper.store import folder_of, is_ready, prepare
from qc.speech.whisper.windows import windows

if TYPE_CHECKING:
    from qc.speech.whisper.engine import Heard

__all__ = ["DEFAULT_MODEL", "Transcript", "is_ready", "prepare", "transcribe"]

DEFAULT_MODEL = "openai/whisper-small"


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
    """One transcript for each clip, written in `language`.

    With None, or a language that the model does not know, it is written in the one detected.
    `threads` defaults to BATAO_WHISPER_THREADS, or one. Raises ModelUnavailable.
    """
    # Imported late, so that a web server can ask `is_ready` without loading CTranslate2.
    from qc.speech.whisper.engine import load
    from qc.speech.whisper.listening import listen

    beat = progress or (lambda: None)
    prepare(model, lambda name, done, total: beat())
    engine = load(folder_of(model), threads or int(os.environ.get("BATAO_WHISPER_THREADS") or 1))
    asked = whisper_code(language or "")
    code = asked if asked in engine.languages else None
    heard_in = defaultdict(list)
    cut = [window for clip in dict.fromkeys(clips) for window in windows(clip)]
    for heard in sorted(listen(engine, cut, code, beat), key=lambda heard: heard.window.start_s):
        if heard.text:
            heard_in[heard.window.clip].append(heard)
    return [_transcript(heard_in[clip], model, code) for clip in clips]


def _transcript(parts: Sequence["Heard"], model: str, code: str | None) -> Transcript:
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
