"""Split a text into words, and find the stems of those that carry its meaning."""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

import regex
import snowballstemmer
import stopwordsiso

from qc.speech.languages import primary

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

# The library's English list holds "man", "young", "fire" and "computer", so English has its own.
_ENGLISH = """
    a an the this that these those some any each every all both either neither no none such
    another other others same own much many more most few less several lot lots one ones
    i me my mine myself we us our ours you your yours he him his himself she her hers herself
    it its itself they them their theirs themselves who whom whose which what
    someone somebody something anyone anything everyone everything nothing thing things
    am is are was were be been being have has had having do does did doing done get gets got
    can cannot could will would shall should may might must let go goes going
    i'm i've i'll i'd we're we've you're they're they've can't don't doesn't didn't isn't aren't
    wasn't won't
    about above across after against along among around at before behind below beside between by
    down during for from in inside into near next of off on onto out over through to toward
    towards under until up upon with within without
    and or but nor so if because as than then though although while when where why how whether
    here there now not very too also just only even still again quite really well like
    maybe perhaps probably actually basically kind sort yes yeah ok okay oh um uh hmm thank thanks
"""
# How people talk about any picture.
_OF_PICTURES = {
    "en": """picture pictures image images photo photos photograph scene background foreground
        see sees seen seeing show shows shown showing look looks looking seem seems appear
        appears visible think guess know say""",
    "hi": "तस्वीर चित्र फोटो फ़ोटो देख दिख दिखाई सकता सकती रहा रही रहे मुझे हूँ हूं लग",
    "bn": "ছবি ছবিতে ছবিটিতে দেখতে দেখা পাচ্ছি যাচ্ছে",
}


def words(text: str) -> list[str]:
    """Return the words as they stand in the text."""
    return WORD.findall(text)


def keywords(text: str, language: str) -> list[str]:
    """Return the words that are not stop words, in order, stemmed where there is a stemmer."""
    return [stem for word in words(text) if (stem := keyword(word, language))]


def runs(items: Sequence[str], length: int) -> list[tuple[str, ...]]:
    """Return every run of this many items in a row."""
    return list(zip(*(items[at:] for at in range(length)), strict=False))


@lru_cache(maxsize=50_000)
def folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word).lower().replace("’", "'")


@lru_cache(maxsize=50_000)
def keyword(word: str, language: str) -> str | None:
    """Return the word's stem, or None for a stop word."""
    code, word = primary(language), folded(word).removesuffix("'s")
    if word in stop_words(code) or (len(word) == 1 and word.isascii()):
        return None
    # A new stemmer each time, since one cannot be shared between threads.
    return snowballstemmer.stemmer(STEMMERS[code]).stemWord(word) if code in STEMMERS else word


@cache
def stop_words(code: str) -> frozenset[str]:
    """Return the words of a language that say nothing about a picture."""
    common = _ENGLISH.split() if code == "en" else stopwordsiso.stopwords(code)
    return frozenset([*common, *_OF_PICTURES.get(code, "").split()])
