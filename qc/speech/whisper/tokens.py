"""Work out how much speech fits Whisper's tokens, which spell Indian scripts in small pieces."""

from qc.speech.languages import primary, scripts_of
from qc.speech.whisper.windows import LONGEST_S

MAX_TOKENS = 224  # for one window
SPARE_TOKENS = 16
# Counted with Whisper's tokenizer on running text, spaces included. A script that it never saw
# takes a token for each byte.
TOKENS_PER_LETTER = {
    "Arab": 0.7, "Beng": 2.0, "Deva": 1.1, "Gujr": 2.6, "Guru": 2.0, "Knda": 1.6, "Mlym": 2.1,
    "Mtei": 2.8, "Olck": 2.8, "Orya": 2.6, "Taml": 0.9, "Telu": 1.8,
}  # fmt: skip
BRISK, FASTEST = 16, 19  # letters a second: over a whole window, and over its voiced time


def tokens_per_letter(language: str | None) -> float | None:
    """Return the tokens that a letter takes in an Indian script, or None for any other."""
    rates = [TOKENS_PER_LETTER.get(script) for script in scripts_of(language or "")]
    return max(filter(None, rates), default=None)


def longest_window_s(language: str | None) -> float:
    rate = tokens_per_letter(language)
    return min(LONGEST_S, MAX_TOKENS / (BRISK * rate)) if rate else LONGEST_S


def token_limit(language: str | None, seconds: float, voiced_s: float) -> int:
    """Return the most tokens that a window can need. The limit cuts a runaway loop short."""
    if rate := tokens_per_letter(language):
        needed = FASTEST * rate * voiced_s
    else:
        needed = seconds * (8 if primary(language or "") == "en" else 40)
    return min(MAX_TOKENS, SPARE_TOKENS + round(needed))
