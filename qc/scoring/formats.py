"""Parse the two kinds of file that are scored: lines of "id text", and RTTM."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

MAX_WORDS, MAX_VOICES, MAX_SECONDS = 100_000, 500, 10**7
_HEADER = re.compile(r"\w*(id|name|file)\s+(text|transcript\w*|sentence)", re.IGNORECASE)
_NOT_AN_ID = re.compile(r'^["{\[]|[,;|]')
_RTTM = re.compile(r"^[ \t\ufeff]*SPEAKER\s+\S+\s+\S+\s+[\d.,]+\s+[\d.,]+\s+<NA>", re.MULTILINE)
_OTHER_RTTM = {"SPKR-INFO", "LEXEME", "NON-LEX", "NON-SPEECH", "SEGMENT", "FILLER", "SU", "IP"}


class Unreadable(ValueError):
    """A file cannot be parsed. The message names the file, the line and the cause."""


def is_rttm(name: str, text: str) -> bool:
    return name.lower().endswith(".rttm") or bool(_RTTM.search(text[:5000].replace("\r", "\n")))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    # Files that were joined have a byte-order mark at each seam; DOS tools end one with Ctrl-Z.
    text = text.replace("\ufeff", "").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    for number, line in enumerate(text.split("\n"), 1):
        if (line := line.strip()) and not line.startswith(("#", ";;")):
            yield number, line


def parse_texts(name: str, text: str) -> dict[str, str]:
    """Return the text of each id. An id alone on its line has no words."""
    texts: dict[str, str] = {}
    for number, line in _lines(text):
        if not texts and _HEADER.fullmatch(line):
            continue
        key, words = (*line.split(None, 1), "")[:2]
        key, fault = unicodedata.normalize("NFC", key), ""
        if "\x00" in line or "\x1b" in line:
            fault = "it has a NUL or a terminal's colour code; save it as plain UTF-8 text"
        elif _NOT_AN_ID.search(key):
            fault = "write an id, a space or tab, and the text (not CSV or JSON)"
        elif key in texts:
            fault = f"the id {key[:80]} is there twice"
        elif len(words) > MAX_WORDS and len(words.split()) > MAX_WORDS:
            fault = f"more than {MAX_WORDS:,} words"
        elif len(words) > 10 * MAX_WORDS:
            fault = f"more than {10 * MAX_WORDS:,} characters"
        if fault:
            raise Unreadable(f"{name}, line {number}: {fault}.")
        texts[key] = words
    if not texts:
        raise Unreadable(f'{name} has no lines of "id text".')
    return texts


def parse_rttm(name: str, text: str) -> dict[str, list[tuple[float, float, str]]]:
    """Return each recording's turns as (start_s, end_s, label)."""
    turns = defaultdict(list)
    for number, line in _lines(text):
        fields = line.split()
        if fields[0] in _OTHER_RTTM:
            continue
        where = f"{name}, line {number}"
        if fields[0] != "SPEAKER" or not 8 <= len(fields) <= 10:
            form = "SPEAKER id 1 start duration <NA> <NA> label <NA> <NA>"
            raise Unreadable(f"{where}: an RTTM line reads {form}.")
        try:
            start, length = float(fields[3]), float(fields[4])
        except ValueError:
            start = length = -1
        if not (0 <= start < MAX_SECONDS and 0 <= length < MAX_SECONDS):
            raise Unreadable(f"{where}: start and duration are seconds from 0, such as 12.5.")
        turns[unicodedata.normalize("NFC", fields[1])].append((start, start + length, fields[7]))
    for key, each in turns.items():
        if len({label for _start, _end, label in each}) > MAX_VOICES:
            raise Unreadable(f"{name}: {key[:80]} has more than {MAX_VOICES} speakers.")
    return dict(turns)
