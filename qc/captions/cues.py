"""Find the spoken words in cues, without their markup or the repeats of rolling captions."""

import html
import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise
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

HOLD_S = 0.05  # YouTube holds a finished line for 10 ms before it scrolls.
MAX_GAP_S = 0.5
MAX_ROWS = 4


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


def parse_markup(text: str) -> list[list[Word]]:
    parts = _INLINE_TIME.split(_STYLING.sub("", _LINE_BREAK.sub("\n", text)))
    return split_lines(list(zip([None, *map(seconds, parts[1::2])], parts[::2], strict=True)))


def split_lines(fragments: list[tuple[float | None, str]]) -> list[list[Word]]:
    """Split (time, text) pairs into lines of words. A word in two has the time of the first."""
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
    """Write a tag as the editor does. YouTube puts [ __ ] for a word that it censors."""
    name = "_".join(written[1:-1].lower().split()).strip("_")
    return f"[{name or 'unclear'}]"


def unroll(cues: list[Cue]) -> list[Cue]:
    """Keep only the first showing of each line, where captions repeat it as it scrolls up.

    Whether captions roll is decided for the whole file, so that in ordinary ones a line that was
    said twice stays.
    """
    pairs = list(pairwise(cues))
    holds = sum(_is_hold(cue) and _carried_words(before, cue) > 0 for before, cue in pairs)
    grown = sum(0 < _carried_words(before, cue) < len(cue.words) for before, cue in pairs)
    has_holds = holds > len(pairs) / 10
    if not has_holds and grown < max(2, len(pairs) / 3):
        return cues
    fresh = cues[:1]
    for before, cue in pairs:
        carried = _carried_words(before, cue, held=has_holds)
        fresh.append(Cue(cue.start_s, cue.end_s, [cue.words[carried:]]))
    return fresh


def _is_hold(cue: Cue) -> bool:
    return cue.end_s - cue.start_s <= HOLD_S


def _carried_words(before: Cue, cue: Cue, *, held: bool = False) -> int:
    """Count how many of a cue's first words were on the screen already."""
    old, new = ([[w.text for w in line] for line in each.lines if line] for each in (before, cue))
    if not (old and new) or (not held and cue.start_s - before.end_s > MAX_GAP_S):
        return 0
    if not _is_hold(cue) and (not cue.lines[0] or (held and _has_times(cue))):
        return 0  # The screen was cleared, or the top line is being spoken now.
    most = len(new) if _is_hold(cue) or len(new) == 1 else len(new) - 1
    for rows in range(min(most, len(old), MAX_ROWS), 0, -1):
        if old[-rows:] == new[:rows]:
            return sum(map(len, new[:rows]))
    if held:  # Around a hold the top line is the old one, even if someone has corrected it.
        return len(cue.lines[0]) if _is_hold(before) or _is_hold(cue) else 0
    # Live captions also grow word by word.
    words = [word.text for word in cue.words]
    for rows in range(min(len(old), MAX_ROWS), 0, -1):
        shown = [word for line in old[-rows:] for word in line]
        if words[: len(shown)] == shown:
            return len(shown)
    return 0


def _has_times(cue: Cue) -> bool:
    return any(word.start_s is not None for word in cue.lines[0])
