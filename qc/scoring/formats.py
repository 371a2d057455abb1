"""Read a file that is to be scored into lines, and parse RTTM. `texts` parses the others."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from qc.files.text import lines_of

MAX_BYTES, MAX_VOICES, MAX_SECONDS = 500 * 10**6, 500, 10**7
_RTTM = re.compile(r"^[ \t\ufeff]*SPEAKER\s+\S+\s+\S+\s+[\d.,]+\s+[\d.,]+\s+<NA>", re.MULTILINE)
_OTHER_RTTM = {"SPKR-INFO", "LEXEME", "NON-LEX", "NON-SPEECH", "SEGMENT", "FILLER", "SU", "IP"}
STM = re.compile(
    r"(?P<id>\S+)\s+(?P<channel>\S+)\s+(?P<speaker>\S+)\s+(?P<start>[\d.,]+)\s+(?P<end>[\d.,]+)"
    r"(?:\s+<(?P<labels>\S*)>(?!\S))?(?P<text>\s.*|)"
)
STM_FORM = "file channel speaker start end text"
STM_IGNORED = "ignore_time_segment_in_scoring"


class Unreadable(ValueError):
    """A file cannot be parsed. The message names the file, the line and the cause."""


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Unreadable(f"{path} is larger than {MAX_BYTES // 10**6} MB.")
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"Cannot read {path}: {error.strerror}.") from error


def is_rttm(name: str, text: str) -> bool:
    return name.lower().endswith(".rttm") or bool(_RTTM.search(text[:5000].replace("\r", "\n")))


def every_line(text: str) -> list[str]:
    # Files that were joined have a byte-order mark at each seam; DOS tools end one with Ctrl-Z.
    return [line.strip() for line in lines_of(text.replace("\ufeff", "").rstrip("\x1a"))]


def filled_lines(text: str) -> list[tuple[int, str]]:
    """Return the lines that are neither blank nor comments, with their numbers."""
    lines = enumerate(every_line(text), 1)
    return [(number, line) for number, line in lines if line and not line.startswith(("#", ";;"))]


def parse_rttm(name: str, text: str) -> dict[str, list[tuple[float, float, str]]]:
    """Return each recording's turns as (start_s, end_s, label)."""
    turns = defaultdict(list)
    for number, line in filled_lines(text):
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
