"""Draft transcripts with whichever kind of recogniser a model's name stands for.

Evidence of `wrong_language`: `expected` and `detected` (language codes), `probability` (that the
take is in the expected language) and `limit`.
"""

from collections.abc import Callable, Sequence

from qc.audio.samples import Clip
from qc.hub import FetchProgress
from qc.rules import Finding
from qc.speech import server, transformers_model
from qc.speech.languages import primary, sounding_like, whisper_code
from qc.speech.screening import screened
from qc.speech.trained import recogniser as trained
from qc.speech.transcript import Recogniser, Transcript
from qc.speech.whisper import recogniser as whisper

DEFAULT_MODEL = "openai/whisper-small"
# Losing to another language is not enough: an accent or borrowed words split Whisper's vote.
MIN_PROBABILITY = 0.1
MIN_VOICED_S = 4.0


def recogniser_of(model: str) -> Recogniser:
    if model == server.NAME:
        return server
    if model.startswith(transformers_model.PREFIX):
        return transformers_model
    return trained if trained.is_one(model) else whisper


def check(model: str) -> None:
    recogniser_of(model).check(model)


def is_ready(model: str) -> bool:
    return recogniser_of(model).is_ready(model)


def prepare(model: str, progress: FetchProgress | None = None) -> None:
    recogniser_of(model).prepare(model, progress)


def transcribe(
    clips: Sequence[Clip],
    model: str,
    language: str | None,
    progress: Callable[[], None] | None = None,
) -> list[Transcript]:
    """Transcribe each clip in `language`, or with None in the one detected.

    A draft that cannot be the speaker's words comes back empty. Raises ModelUnavailable.
    """
    beat = progress or (lambda: None)
    prepare(model, lambda name, done, total: beat())
    recogniser = recogniser_of(model)
    drafts = recogniser.transcribe(clips, model, language, beat)
    # It has only the letters that people wrote its language in, and too few frames to loop.
    if recogniser is trained and all(_is_in(draft, language) for draft in drafts):
        return drafts
    return [
        screened(draft, clip.voiced_s, language) for draft, clip in zip(drafts, clips, strict=True)
    ]


def _is_in(draft: Transcript, language: str | None) -> bool:
    return not (draft.language and language) or primary(draft.language) == primary(language)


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
