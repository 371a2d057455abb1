"""Spell language codes as Whisper does, and list the languages that it takes for one another."""

from collections.abc import Mapping

_WHISPER_SPELLING = {"jv": "jw", "nb": "no", "fil": "tl"}

# One spoken language under two names, or neighbours that Whisper often hears as the larger one.
MISTAKEN_FOR = {
    **dict.fromkeys(["hi", "ur", "gu", "mr", "ne", "pa", "sa", "sd"], ("hi", "ur")),
    "as": ("bn",),
    **dict.fromkeys(["id", "ms", "jw", "su"], ("id", "ms")),
    **dict.fromkeys(["bs", "hr", "sr"], ("bs", "hr", "sr")),
    **dict.fromkeys(["no", "nn"], ("no", "nn")),
    "af": ("nl",),
    "gl": ("es", "pt"),
    "yue": ("zh",),
}


def primary(language: str) -> str:
    """Return the language without its region or script: "en" for "en-IN"."""
    return language.strip().lower().replace("_", "-").partition("-")[0]


def whisper_code(language: str) -> str:
    return _WHISPER_SPELLING.get(primary(language), primary(language))


def sounding_like(code: str) -> set[str]:
    return {code, *MISTAKEN_FOR.get(code, ())}


def probability_of(code: str, detected: Mapping[str, float]) -> float:
    return sum(detected.get(like, 0.0) for like in sounding_like(code))
