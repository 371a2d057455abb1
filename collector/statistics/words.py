"""Numbers the words of a corpus, so that millions of them can be held and counted as arrays."""

import unicodedata
from array import array
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from qc.scoring.normalisation import TAG
from qc.speech.keywords import folded, words

# Japanese is written in all of these at once.
ONE_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "IDEOGRAPHIC": "CJK"}
WORD_BYTES = 4
LAST_BIT = 62  # Any further scripts share it.
LONGEST_KEPT = 40  # Characters. More with no space between them will hardly be met again.


class Lexicon(dict[str, bytes]):
    """The words met so far, numbered from 0, and the scripts that each is written in.

    It maps whatever stands between two spaces to the packed numbers of its words.
    """

    def __init__(self) -> None:
        self._known: dict[str, tuple[int, str]] = {}  # Each script's bit, and a letter of it.
        self._scripts = array("q")  # By a word's number.

    @property
    def word_count(self) -> int:
        return len(self._scripts)

    def pack(self, text: str) -> bytes:
        """Return the numbers of a text's words, for `unpack`. A tag such as [noise] is no word."""
        if "[" in text or "<" in text:
            text = TAG.sub(" ", text)
        return b"".join(map(self.__getitem__, text.split()))

    def scripts(self, texts: list[bytes]) -> NDArray:
        """Return the bits of the scripts that each packed text uses. None may be empty."""
        lengths = word_counts(texts)
        by_word = np.frombuffer(self._scripts, np.int64)[unpack(texts)]
        return np.bitwise_or.reduceat(by_word, np.cumsum(lengths) - lengths)

    def letters(self, scripts: int) -> str:
        """Return a letter of each script whose bit is set."""
        return "".join(letter for bit, letter in self._known.values() if bit & scripts)

    def __missing__(self, token: str) -> bytes:
        packed = b"".join(self.get(word) or self._add(word) for word in words(folded(token)))
        if len(token) <= LONGEST_KEPT:
            self[token] = packed
        return packed

    def _add(self, word: str) -> bytes:
        self[word] = packed = array("i", [self.word_count]).tobytes()
        self._scripts.append(sum(set(map(self._bit, set(word)))))
        return packed

    def _bit(self, character: str) -> int:
        if not (script := _script_of(character)):
            return 0
        return self._known.setdefault(script, (1 << min(len(self._known), LAST_BIT), character))[0]


def unpack(texts: Iterable[bytes]) -> NDArray:
    """Return the numbers of all the words in these packed texts."""
    return np.frombuffer(b"".join(texts), np.int32)


def word_counts(texts: Iterable[bytes]) -> NDArray:
    return np.fromiter(map(len, texts), np.int32) // WORD_BYTES


@lru_cache(maxsize=20_000)
def _script_of(character: str) -> str:
    """Return a letter's script, or "" for digits, marks and punctuation."""
    if unicodedata.category(character) not in ("Lu", "Ll", "Lo"):
        return ""
    name = unicodedata.name(character, "").partition(" ")[0]
    return ONE_SCRIPT.get(name, name)
