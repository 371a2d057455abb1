"""Draft transcripts and detect their language, with Whisper."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from qc.audio.samples import Clip
from qc.speech.languages import probability_of, whisper_code
from qc.speech.transcript import Transcript
from qc.speech.whisper.store import check, folder_of, is_ready, prepare
from qc.speech.whisper.windows import windows

if TYPE_CHECKING:
    from qc.speech.whisper.engine import Hypothesis

__all__ = ["check", "is_ready", "prepare", "threads", "transcribe"]


def threads() -> int:
    return int(os.environ.get("BATAO_WHISPER_THREADS") or 1)


def transcribe(
    clips: Sequence[Clip], model: str, language: str | None, beat: Callable[[], None]
) -> list[Transcript]:
    """Transcribe each clip in `language`.

    With None, or a language that the model does not know, it is written in the one detected.
    """
    from qc.speech.whisper.decoding import transcribe_windows
    from qc.speech.whisper.engine import load

    engine = load(folder_of(model), threads())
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
