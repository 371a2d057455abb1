"""Read WebVTT, SRT and json3 captions as timed words, and RTTM as turns.

A fault raises Unreadable, which names the line.
"""

import json
import re
from itertools import groupby, pairwise
from pathlib import PurePath
from typing import Any

from qc.captions.cues import CLOCK, Cue, parse_markup, seconds, split_lines, unroll
from qc.scoring.formats import MAX_SECONDS, Unreadable, parse_rttm

__all__ = ["MAX_BYTES", "Unreadable", "decode", "read_turns", "read_words"]

MAX_BYTES = 50_000_000
MAX_LABEL = 20
TOGETHER_S = 0.3  # Cues that overlap and start this close are on the screen as one.

_TIMES = re.compile(rf"\s*({CLOCK})\s*-->\s*({CLOCK})(?:\s+[A-Za-z]\w*:\S+)*\s*")
_MEANT_AS_TIMES = re.compile(
    r"\W*(?:\d+\s+)?\d+[:.]\d+(?:[:.,]\d+[.,]\d|\S*\s*[-–—→>]+\s*\d+:\d+[:.,]\d|.*-->)"
)
_ASIDE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
FORM = "00:01:02.500 --> 00:01:04.000"

UNSTATED_MS = 5_000  # For an event with no duration; the next one cuts it short.


def read_words(data: bytes, name: str) -> list[list[Any]]:
    """Return [start_s, end_s, word] in order. Words with no times of their own share the cue's."""
    text = decode(data, name)
    if text.lstrip().startswith("{") or name.lower().endswith(".json3"):
        cues = _in_order(_parse_json3(text, name))
    else:
        cues = unroll(_in_order(_parse_vtt_or_srt(text, name)))
    cues = _join_simultaneous([cue for cue in cues if cue.words])
    if not cues:
        raise Unreadable(f"{name} has no words.")
    # A cue often stays on the screen while the next one is spoken.
    ends = [min(cue.end_s, after.start_s) for cue, after in pairwise(cues)] + [cues[-1].end_s]
    return [word for cue, end in zip(cues, ends, strict=True) for word in _timed_words(cue, end)]


def read_turns(data: bytes, name: str) -> list[list[Any]]:
    """Return [start_s, end_s, label]. Of several recordings, take the one in the file's name."""
    recordings = parse_rttm(name, decode(data, name))
    key = next(iter(recordings)) if len(recordings) == 1 else PurePath(name).stem
    if recordings and key not in recordings:
        raise Unreadable(f"{name} has the turns of {len(recordings)} recordings; give it one's.")
    spans = {(round(a, 3), round(b, 3), label) for a, b, label in recordings.get(key, [])}
    turns = sorted(turn for turn in spans if turn[0] < turn[1])
    if not turns:
        raise Unreadable(f"{name} has no SPEAKER line with a duration.")
    labels = {label: label for *_, label in turns}
    if max(map(len, labels)) > MAX_LABEL:
        labels = {label: str(number) for number, label in enumerate(labels)}
    return [[start, end, labels[label]] for start, end, label in turns]


def decode(data: bytes, name: str) -> str:
    """Return the text of a file of timed text, in UTF-8 or UTF-16."""
    if len(data) > MAX_BYTES:
        raise Unreadable(f"{name} is larger than {MAX_BYTES // 10**6} MB.")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"{name}, line {line}: not UTF-8. Save the file as UTF-8.") from error
    if found := re.search("[\0\x1b]", text):
        line = text.count("\n", 0, found.start()) + 1
        fault = "it has a NUL or a terminal's colour code. Save the file as plain UTF-8 text"
        raise Unreadable(f"{name}, line {line}: {fault}.")
    return text.replace("\ufeff", "").rstrip("\x1a")


def _in_order(cues: list[Cue]) -> list[Cue]:
    """Sort cues and drop repeats: styled captions draw a cue again for its shadow and outline."""
    once = {(cue.start_s, cue.end_s, *(word.text for word in cue.words)): cue for cue in cues}
    return sorted(once.values(), key=lambda cue: cue.start_s)


def _join_simultaneous(cues: list[Cue]) -> list[Cue]:
    kept: list[Cue] = []
    for cue in cues:
        if kept and _together(kept[-1], cue):
            kept[-1].lines.extend(cue.lines)
            kept[-1] = Cue(kept[-1].start_s, max(kept[-1].end_s, cue.end_s), kept[-1].lines)
        else:
            kept.append(cue)
    return kept


def _together(first: Cue, second: Cue) -> bool:
    close = second.start_s < min(first.start_s + TOGETHER_S, first.end_s)
    return close and all(word.start_s is None for word in second.words)


def _timed_words(cue: Cue, end_s: float) -> list[list[Any]]:
    starts, groups = [cue.start_s], []
    for time, words in groupby(cue.words, lambda word: word.start_s):
        starts.append(min(max(time or 0, starts[-1]), end_s))
        groups.append([word.text for word in words])
    spans = pairwise([*starts[1:], end_s])
    return [[*span, word] for span, words in zip(spans, groups, strict=True) for word in words]


def _parse_vtt_or_srt(text: str, name: str) -> list[Cue]:
    """Parse WebVTT or SRT, which differ too little for two readers.

    Cues are found by their time lines, not by blank lines: YouTube's have blank lines within them.
    """
    lines = re.split(r"\r*\n|\r", text)
    is_vtt = text.lstrip().startswith("WEBVTT") or name.lower().endswith(".vtt")
    times = {}
    for place, line in enumerate(lines):
        if found := _TIMES.fullmatch(line):
            times[place] = seconds(found[1]), seconds(found[2])
            if times[place][1] < times[place][0]:
                raise Unreadable(f"{name}, line {place + 1}: the cue ends before it starts.")
        elif _MEANT_AS_TIMES.match(line):
            raise Unreadable(f"{name}, line {place + 1}: write a cue's times as {FORM}.")
    if not times:
        raise Unreadable(f"{name} is not WebVTT, SRT or json3: no line has times like {FORM}.")
    first = min(times)
    numbered = any(line.strip().isdecimal() for line in lines[max(first - 2, 0) : first])
    cues = []
    for place, following in pairwise([*times, len(lines)]):
        body = lines[place + 1 : following]
        if following < len(lines):
            body = _without_next_id(body, is_vtt=is_vtt, numbered=numbered)
        said = _cue_text(body, name, place + 2, is_vtt=is_vtt)
        cues.append(Cue(*times[place], parse_markup(said)))
    return cues


def _without_next_id(body: list[str], *, is_vtt: bool, numbered: bool) -> list[str]:
    filled = [place for place, line in enumerate(body) if line.strip()]
    if not filled:
        return body
    last = filled[-1]
    adjoins, set_apart = last == len(body) - 1, last > 0 and not body[last - 1].strip()
    if body[last].strip().isdecimal():
        is_id = (adjoins and (set_apart or numbered)) or (numbered and set_apart and not is_vtt)
    else:
        is_id = is_vtt and adjoins and set_apart and not body[last - 1]
    return body[:last] if is_id else body


def _cue_text(body: list[str], name: str, first_line: int, *, is_vtt: bool) -> str:
    kept: list[str] = []
    aside = begun = False
    for number, (before, line) in enumerate(pairwise(["-", *body]), first_line):
        if not before.strip() and line.strip():
            aside = is_vtt and bool(_ASIDE.match(line))
            # Or a comment, or a cue that has lost its times, would pass for more of this one.
            if begun and not aside and (is_vtt or line.strip().isdecimal()):
                raise Unreadable(f"{name}, line {number}: this cue has no times, like {FORM}.")
        if not aside:
            kept.append(line.strip())
            begun = begun or bool(line.strip())
    return "\n".join(kept)


def _parse_json3(text: str, name: str) -> list[Cue]:
    """Parse YouTube's json3. It scrolls by appending a line break, so no text is written twice."""
    try:
        track = json.loads(text)
    except json.JSONDecodeError as error:
        raise Unreadable(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise Unreadable(
            f"{name} is not json3: it nests too deeply, or a number is huge."
        ) from error
    if not (isinstance(track, dict) and isinstance(track.get("events"), list)):
        raise Unreadable(f'{name} is not json3: it has no list of "events".')
    cues = []
    for number, event in enumerate(track["events"], 1):
        try:
            if event.get("segs"):  # Other events only set up windows.
                cues.append(_json3_cue(event))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise Unreadable(
                f'{name}, event {number}: it needs "tStartMs" and "segs" with "utf8" text, '
                "and its times must be milliseconds from 0."
            ) from error
    return cues


def _json3_cue(event: dict[str, Any]) -> Cue:
    start = _ms(event["tStartMs"])
    fragments: list[tuple[float | None, str]] = []
    time = None
    for part in event["segs"]:
        if "tOffsetMs" in part:
            time = (start + _ms(part["tOffsetMs"])) / 1000
        if "\0" in part["utf8"]:
            raise ValueError
        fragments.append((time, part["utf8"].encode().decode()))  # No half of a surrogate pair.
    end = start + _ms(event.get("dDurationMs", UNSTATED_MS))
    return Cue(start / 1000, end / 1000, split_lines(fragments))


def _ms(value: Any) -> int:
    if isinstance(value, bool) or not 0 <= float(value) < MAX_SECONDS * 1000:
        raise ValueError
    return round(float(value))
