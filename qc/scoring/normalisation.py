"""Normalise text to the one spelling in which a reference and a hypothesis are compared.

`normalise` is Batao's own way, and NORMALISERS has the others.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice
from typing import NamedTuple

TAG = re.compile(r"\[[^\[\]]*\]|<[^<>\s]+>")
_GROUPING = re.compile(r",(?<=\d,)(?=(?:\d\d,){0,4}\d{3}(?!\d))")  # 1,000 and 1,00,000
_POINT = re.compile(r"\.(?<=\d\.)(?=\d)")
# After Devanagari, an apostrophe inside a word or U+02BC marks a tone or a long vowel.
_TONE = re.compile("(?<=[\u0900-\u0963])(?:ʼ|['’](?=[\u0900-\u0963]))")
_KEPT_TONE = "\ufdd1"
_KEPT_POINT = "\ufdd0"  # A noncharacter, which carries a decimal point past the punctuation.
_DROPPED = "'’‘ʼ`´\u0640\ufe0e\ufe0f"  # Apostrophes, the Arabic stretch, variation selectors.
# Older keyboards write these letters with a joiner, so dropping that would make other letters.
_JOINED = {"ত্": "ৎ", "ണ്": "ൺ", "ന്": "ൻ", "ര്": "ർ", "ല്": "ൽ", "ള്": "ൾ", "ക്": "ൿ"}


class _Spelling(dict[int, str]):
    """A translation table that fills as characters turn up: all Unicode would slow the start."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, _spelt(chr(code)))


def _spelt(character: str) -> str:
    kind = unicodedata.category(character)
    if character == _KEPT_POINT:
        return "."
    if character == _KEPT_TONE:
        return "ʼ"
    if character in _DROPPED or kind == "Cf":
        return ""
    if kind == "Nd":
        return str(unicodedata.digit(character))
    if kind == "Sc" or character == "%":
        return f" {character} "
    return " " if kind[0] in "PSZ" or kind == "Cc" else character.casefold()


_SPELLING = _Spelling()


def normalise(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    if "\u200d" in text:
        for parts, letter in _JOINED.items():
            text = text.replace(f"{parts}\u200d", letter)
    if "[" in text or "<" in text:
        text = TAG.sub(" ", text)
    if not text.isascii():
        text = _TONE.sub(_KEPT_TONE, text).replace("٬", ",").replace("٫", ".")
    text = _POINT.sub(_KEPT_POINT, _GROUPING.sub("", text)).translate(_SPELLING)
    # Again, since a character that was dropped can have stood between two that compose.
    return " ".join(unicodedata.normalize("NFC", text).split())


def normalise_english(text: str) -> str:
    """Normalise as the figures published for Whisper in English do."""
    return " ".join(_english()(text).split())


def normalise_indic(text: str) -> str:
    """Normalise as Batao does, and then fold the spelling variants of each Indian script."""
    text = normalise(text)
    # The library sees no digits this way: it would write them out in one language of the script.
    for run, fold in _folds():
        text = run.sub(fold, text)
    return " ".join(unicodedata.normalize("NFC", text).split())


@cache
def _english() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    return EnglishTextNormalizer()


@cache
def _folds() -> list[tuple[re.Pattern[str], Callable[[re.Match[str]], str]]]:
    """Return a pattern for each script's runs of words, and what folds a run."""
    from whisper_normalizer import indic

    def of_match(fold: Callable[[str], str]) -> Callable[[re.Match[str]], str]:
        return lambda run: fold(run[0])

    # Only what is a variant in that script: a nukta makes another letter in Bengali and Odia.
    nasals = {"nasals_mode": "to_anusvaara_strict"}
    loans = nasals | {"remove_nuktas": True, "do_normalize_chandras": True}
    blocks = {
        "\u0900-\u097f": indic.DevanagariNormalizer(**loans),
        "\u0980-\u09ff": indic.BengaliNormalizer(**nasals),
        "\u0a00-\u0a7f": indic.PunjabiNormalizer(**loans, do_canonicalize_tippi=True),
        "\u0a80-\u0aff": indic.GujaratiNormalizer(**loans),
        "\u0b00-\u0b7f": indic.OdiaNormalizer(**nasals),
        "\u0c00-\u0c7f": indic.TeluguNormalizer(**nasals),
        "\u0c80-\u0cff": indic.KannadaNormalizer(**nasals),
        "\u0d00-\u0d7f": indic.MalayalamNormalizer(),
    }
    return [(re.compile(f"[{block}][{block} ]*"), of_match(fold)) for block, fold in blocks.items()]


class Normaliser(NamedTuple):
    label: str
    apply: Callable[[str], str]


DEFAULT, ENGLISH = "batao", "whisper-english"
NORMALISERS = {
    DEFAULT: Normaliser("Batao's", normalise),
    ENGLISH: Normaliser("Whisper's, for English", normalise_english),
    "indic": Normaliser("Indic spelling variants", normalise_indic),
}


def caution(normaliser: str, references: Iterable[str]) -> str:
    """Return a warning if the normaliser would hide errors in the first of these texts, or ""."""
    if normaliser != ENGLISH:
        return ""
    text = unicodedata.normalize("NFC", " ".join(islice(references, 200)))
    if 100 * sum(unicodedata.category(each)[0] == "M" for each in text) <= len(text):
        return ""
    return (
        "Whisper's English normaliser drops vowel signs and splits words at them, "
        "so these rates say little about text in this script."
    )
