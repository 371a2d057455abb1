"""The words of a text, and the stems of those that carry its meaning."""

import unicodedata
from functools import lru_cache

import regex
import snowballstemmer

from qc.speech.spoken_languages import primary
from qc.speech.stop_words import stop_words

# Marks belong to their word: Python's own \w splits Indic words at every vowel sign.
# Chinese and Japanese have no spaces, so there each character stands as a word.
WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}]|[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d]*(?:['’]\p{L}+)?"
)
STEMMERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian",
    "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian",
    "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian", "ne": "nepali",
    "nl": "dutch", "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian",
    "ru": "russian", "sr": "serbian", "sv": "swedish", "ta": "tamil", "tr": "turkish",
}  # fmt: skip


def words(text: str) -> list[str]:
    """As they stand in the text."""
    return WORD.findall(text)


def keywords(text: str, language: str) -> list[str]:
    """In order, with repeats: stop words removed, and stemmed where there is a stemmer."""
    return [stem for word in words(text) if (stem := keyword(word, language))]


def folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word).lower().replace("’", "'")


@lru_cache(maxsize=50_000)
def keyword(word: str, language: str) -> str | None:
    """The word's stem, or None for a stop word."""
    code, word = primary(language), folded(word).removesuffix("'s")
    if word in stop_words(code) or (len(word) == 1 and word.isascii()):
        return None
    # A new stemmer each time, since one cannot be shared between threads.
    return snowballstemmer.stemmer(STEMMERS[code]).stemWord(word) if code in STEMMERS else word
