"""Spell language codes as Whisper does, and know which languages it confuses or cannot write."""

from collections.abc import Mapping

import regex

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

_WRITTEN_IN = {
    "Arabic": "ur sd ks", "Bengali": "bn as mni", "Devanagari": "hi mr ne sa kok mai doi brx bho",
    "Gujarati": "gu", "Gurmukhi": "pa", "Kannada": "kn", "Latin": "en", "Malayalam": "ml",
    "Ol_Chiki": "sat", "Oriya": "or", "Tamil": "ta", "Telugu": "te",
}  # fmt: skip
_SCRIPTS = {code: script for script, codes in _WRITTEN_IN.items() for code in codes.split()}


def primary(language: str) -> str:
    """Return the language without its region or script: "en" for "en-IN"."""
    return language.strip().lower().replace("_", "-").partition("-")[0]


def whisper_code(language: str) -> str:
    return _WHISPER_SPELLING.get(primary(language), primary(language))


def sounding_like(code: str) -> set[str]:
    return {code, *MISTAKEN_FOR.get(code, ())}


def probability_of(code: str, detected: Mapping[str, float]) -> float:
    return sum(detected.get(like, 0.0) for like in sounding_like(code))


def in_wrong_script(text: str, language: str) -> bool:
    """Return whether most letters are not the language's own. English and India's are known.

    Whisper writes a language that it hardly knows in another's script. Those are not the speaker's
    words, so nothing may be concluded from them.
    """
    script = _SCRIPTS.get(primary(language))
    if script is None:
        return False
    own = len(regex.findall(rf"\p{{Script={script}}}", text))
    return 2 * own < len(regex.findall(r"[\p{L}\p{M}]", text))
