"""Normalise text to the one spelling in which a reference and a hypothesis are compared."""

import re
import unicodedata

_TAG = re.compile(r"\[[^\[\]]*\]|<[^<>\s]+>")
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
        text = _TAG.sub(" ", text)
    if not text.isascii():
        text = _TONE.sub(_KEPT_TONE, text).replace("٬", ",").replace("٫", ".")
    text = _POINT.sub(_KEPT_POINT, _GROUPING.sub("", text)).translate(_SPELLING)
    # Again, since a character that was dropped can have stood between two that compose.
    return " ".join(unicodedata.normalize("NFC", text).split())
