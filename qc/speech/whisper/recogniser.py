"""Draft transcripts and detect their language, with Whisper."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from qc.audio.samples import Clip
from qc.speech.languages import probability_of
from qc.speech.screening import LOOP, discarded, fault_of
from qc.speech.transcript import Transcript
from qc.speech.whisper.store import check, folder_of, is_ready, prepare
from qc.speech.whisper.tokens import longest_window_s, tokens_per_letter
from qc.speech.whisper.windows import windows

if TYPE_CHECKING:
    from qc.speech.whisper.engine import Hypothesis

__all__ = ["check", "is_ready", "prepare", "threads", "transcribe"]

STOCK = "openai/whisper-"
ORDINARY = 12  # letters for each voiced second, in an Indian script
MAX_LOST = 0.5  # of the speech, to loops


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
    from qc.speech.whisper.one_pass import transcribe_once

    engine = load(folder_of(model), threads())
    cut = [w for clip in dict.fromkeys(clips) for w in windows(clip, longest_window_s(language))]
    # Fine-tuning mostly leaves out the times on which one pass relies.
    once = tokens_per_letter(language) and model.startswith(STOCK)
    parts = (transcribe_once if once else transcribe_windows)(engine, cut, language, beat)
    parts_of = defaultdict(list)
    for part in sorted(parts, key=lambda part: part.window.start_s):
        if part.text:
            parts_of[part.window.clip].append(part)
    return [
        transcript_of(parts_of[clip], model, language, engine.code_of(language)) for clip in clips
    ]


def transcript_of(
    parts: Sequence["Hypothesis"], model: str, language: str | None, code: str | None
) -> Transcript:
    voiced_s = sum(part.window.voiced_s for part in parts)
    detected: dict[str, float] = defaultdict(float)
    confidence = 0.0
    for part in parts:
        weight = part.window.voiced_s / voiced_s
        for heard, probability in part.languages.items():
            detected[heard] += probability * weight
        if not part.looped:  # Whisper is surest of all in a loop.
            confidence += math.exp(part.log_probability) * weight
    draft = Transcript(
        text=" ".join(part.text for part in parts),
        pieces=[[round(p.window.start_s, 2), round(p.window.end_s, 2), p.text] for p in parts],
        language=max(detected, key=detected.__getitem__, default=None),
        expected_probability=round(probability_of(code, detected), 4)
        if code and detected
        else None,
        model=model,
        confidence=round(confidence, 3) if parts else None,
    )
    lost_s = sum(
        max(0, part.window.voiced_s - len(part.text) / ORDINARY) for part in parts if part.looped
    )
    if lost_s <= MAX_LOST * voiced_s:
        return draft
    return discarded(draft, fault_of(draft.text, voiced_s, language) or LOOP)
