"""A cue, and the words in its marked-up text."""

import html
import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple

CLOCK = r"(?:\d{1,3}:)?[0-5]?\d:[0-5]\d(?:[.,]\d{3})?"
_INLINE_TIME = re.compile(rf"<({CLOCK})>")
_LINE_BREAK = re.compile(r"<br\s*/?>|\\N")
_STYLING = re.compile(
    r"<rt\b[^<>]*>[^<]*|</?(?:[bcipsuv]|em|font|lang|ruby|rt|span|strong)(?:[.\s][^<>]*)?>"
    r"|\{\\[^{}]*\}|\{/?[biu]\}|[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:amp;)?(#?\w+;)")  # Some tools escape twice.
_MARK = r"(?:>>+|[-‐–—]+(?!\d))"
_NAME = r"[A-Z][A-Z\d.'’]+(?: [A-Z\d.'’]+){0,2}:(?=\s)"
_NOT_SAID = re.compile(
    rf"^ *(?:{_MARK} *{_NAME}|{_NAME}(?=.*[a-z])|{_MARK})|>>+|[♪♫♬♩]|(?<!\S)[-‐–—]+(?!\S)",
    re.MULTILINE,
)
_TAG = r"\[[^\[\]]{1,80}\]|<[^\W\d]{2,30}>|^\([^\s()]+(?: [^\s()]+){0,2}\)$"
_WORD = re.compile(rf"({_TAG})[.,]?|\S[^\s\[]*", re.MULTILINE)


class Word(NamedTuple):
    start_s: float | None  # The last time given before it in its cue.
    text: str


@dataclass(frozen=True)
class Cue:
    start_s: float
    end_s: float
    lines: list[list[Word]]  # A blank line is an empty list.

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line]


def seconds(clock: str) -> float:
    parts = reversed(clock.replace(",", ".").split(":"))
    return round(sum(float(part) * 60**place for place, part in enumerate(parts)), 3)


def is_tag(word: str) -> bool:
    return word.startswith("[") and word.endswith("]")


def marked_up(text: str) -> list[list[Word]]:
    parts = _INLINE_TIME.split(_STYLING.sub("", _LINE_BREAK.sub("\n", text)))
    return lines_of(list(zip([None, *map(seconds, parts[1::2])], parts[::2], strict=True)))


def lines_of(fragments: list[tuple[float | None, str]]) -> list[list[Word]]:
    """From (time, text) pairs. A word that spans two has the time of the first."""
    text, offsets = "", []
    for _time, fragment in fragments:
        offsets.append(len(text))
        unescaped = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), fragment)
        text += unicodedata.normalize("NFC", unescaped)
    text = _NOT_SAID.sub(lambda mark: " " * len(mark[0]), text)
    breaks = [found.start() for found in re.finditer("\n", text)]
    lines: list[list[Word]] = [[] for _ in range(len(breaks) + 1)]
    for found in _WORD.finditer(text):
        time = fragments[bisect_right(offsets, found.start()) - 1][0]
        word = _tag(found[1]) if found[1] else found[0]
        lines[bisect_right(breaks, found.start())].append(Word(time, word))
    return lines


def _tag(written: str) -> str:
    """As the editor writes one. YouTube puts [ __ ] for a word that it censors."""
    name = "_".join(written[1:-1].lower().split()).strip("_")
    return f"[{name or 'unclear'}]"
