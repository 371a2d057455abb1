"""Numbers the words of a corpus, so that millions of them can be held and counted as arrays."""

import unicodedata
from array import array
from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from qc.scoring.normalisation import TAG
from qc.speech.keywords import folded, words

# Japanese is written in all of these at once.
ONE_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "IDEOGRAPHIC": "CJK"}
WORD_BYTES = 4
LAST_BIT = 62  # Any further scripts share it.
MOST_REMEMBERED = 500_000


class Lexicon:
    """The words met so far, numbered from 0, and the scripts that each is written in."""

    def __init__(self) -> None:
        self.bits: dict[str, int] = {}  # One for each script.
        self._numbers: dict[str, int] = {}
        self._scripts = array("q")
        # Most of what stands between two spaces has been met before.
        self._packed = _Memo(self._pack_token)

    def pack(self, text: str) -> bytes:
        """Return the numbers of a text's words, for `unpack`. A tag such as [noise] is no word."""
        if "[" in text or "<" in text:
            text = TAG.sub(" ", text)
        return b"".join(map(self._packed.__getitem__, text.split()))

    def scripts(self, texts: list[bytes]) -> NDArray:
        """Return the bits of the scripts that each packed text uses. None may be empty."""
        lengths = word_counts(texts)
        by_word = np.frombuffer(self._scripts, np.int64)[unpack(texts)]
        return np.bitwise_or.reduceat(by_word, np.cumsum(lengths) - lengths)

    def __len__(self) -> int:
        return len(self._numbers)

    def _pack_token(self, token: str) -> bytes:
        return array("i", map(self._number, words(folded(token)))).tobytes()

    def _number(self, word: str) -> int:
        if word not in self._numbers:
            self._numbers[word] = len(self._numbers)
            self._scripts.append(sum(set(map(self._bit, set(map(_script_of, word)) - {""}))))
        return self._numbers[word]

    def _bit(self, script: str) -> int:
        return self.bits.setdefault(script, 1 << min(len(self.bits), LAST_BIT))


class _Memo(dict[str, bytes]):
    """A function's results. Unlike an `lru_cache`, it does no work to keep them in order."""

    def __init__(self, function: Callable[[str], bytes]) -> None:
        self.function = function

    def __missing__(self, key: str) -> bytes:
        if len(self) >= MOST_REMEMBERED:
            self.clear()
        return self.setdefault(key, self.function(key))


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
