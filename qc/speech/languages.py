"""Spell language codes as Whisper does, and know which languages it confuses or cannot write."""

from collections.abc import Mapping

import regex

from qc.scoring.normalisation import TAG

_WHISPER_SPELLING = {"jv": "jw", "nb": "no", "fil": "tl"}

# One spoken language under two names, or neighbours that Whisper often hears as the larger one.
MISTAKEN_FOR = {
    **dict.fromkeys(["hi", "ur", "gu", "mr", "ne", "pa", "sa", "sd"], ("hi", "ur")),
    "as": ("bn",),
    "ml": ("ta",),
    **dict.fromkeys(["id", "ms", "jw", "su"], ("id", "ms")),
    **dict.fromkeys(["bs", "hr", "sr"], ("bs", "hr", "sr")),
    **dict.fromkeys(["no", "nn"], ("no", "nn")),
    "af": ("nl",),
    "gl": ("es", "pt"),
    "yue": ("zh",),
}

# By ISO 15924 code. A language's usual script comes first.
_WRITTEN_IN = {
    "Arab": "ur sd ks", "Beng": "bn as mni", "Deva": "hi mr ne sa kok mai doi brx bho sd ks",
    "Gujr": "gu", "Guru": "pa", "Knda": "kn", "Latn": "en", "Mlym": "ml", "Mtei": "mni",
    "Olck": "sat", "Orya": "or", "Taml": "ta", "Telu": "te",
}  # fmt: skip
# Of a draft's letters. The rest may be English words, which speakers borrow freely.
MIN_OWN_SCRIPT = 0.25
_NOT_A_LETTER = regex.compile(r"[\P{L}\p{Script=Common}]+")


def primary(language: str) -> str:
    """Return the language without its region or script: "en" for "en-IN"."""
    return language.strip().lower().replace("_", "-").partition("-")[0]


def whisper_code(language: str) -> str:
    return _WHISPER_SPELLING.get(primary(language), primary(language))


def sounding_like(code: str) -> set[str]:
    return {code, *MISTAKEN_FOR.get(code, ())}


def probability_of(code: str, detected: Mapping[str, float]) -> float:
    return sum(detected.get(like, 0.0) for like in sounding_like(code))


def scripts_of(language: str) -> list[str]:
    """Return the scripts of English or an Indian language, or the one that "hi-Latn" names."""
    subtags = language.strip().replace("_", "-").title().split("-")[1:]
    if any(len(subtag) == 4 and subtag.isalpha() for subtag in subtags):  # It names a script.
        return [script for script in _WRITTEN_IN if script in subtags]
    return [s for s, codes in _WRITTEN_IN.items() if primary(language) in codes.split()]


def in_wrong_script(text: str, language: str) -> bool:
    """Return whether a text is not in the language's own script, where that is known.

    Whisper writes a language that it hardly knows in another's script. Those are not the speaker's
    words, so nothing may be concluded from them.
    """
    scripts = scripts_of(language)
    if not scripts:
        return False
    letters = "".join(regex.findall(r"[\p{L}\p{M}]", text))
    own = sum(_count(letters, script) for script in scripts)
    borrowed = 0 if "Latn" in scripts else _count(letters, "Latn")
    return 2 * own < len(letters) - borrowed or own < MIN_OWN_SCRIPT * len(letters)


def is_code_switched(text: str, language: str) -> bool:
    """Return whether a text, without its tags, has a letter outside its language's scripts.

    Where those are not known, Latin letters among others count.
    """
    letters = _NOT_A_LETTER.sub("", TAG.sub(" ", text))
    if scripts := scripts_of(language):
        return sum(_count(letters, script) for script in scripts) < len(letters)
    return 0 < _count(letters, "Latn") < len(letters)


def _count(letters: str, script: str) -> int:
    return len(regex.findall(rf"\p{{Script={script}}}", letters))
