"""Notes a take that is in another language than the campaign's.

Evidence of `wrong_language`: `expected` and `detected` (language codes), `probability` (that the
take is in the expected language) and `limit`.
"""

from qc.rules import Finding
from qc.speech.spoken_languages import sounding_like, whisper_code
from qc.speech.transcription import Transcript

# Losing to another language is not enough: an accent or borrowed words split Whisper's vote.
MIN_PROBABILITY = 0.1
MIN_VOICED_S = 4.0


def wrong_language(transcript: Transcript, expected: str, voiced_s: float) -> Finding | None:
    """`transcript` must have been made with `expected` as its language."""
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
