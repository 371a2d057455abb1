"""WebVTT and SRT, which differ too little for two readers.

Cues are found by their time lines, not by blank lines: YouTube's have blank lines within them.
"""

import re
from itertools import pairwise

from qc.captions.cues import CLOCK, Cue, marked_up, seconds
from qc.scoring.reading import Unreadable

_TIMES = re.compile(rf"\s*({CLOCK})\s*-->\s*({CLOCK})(?:\s+[A-Za-z]\w*:\S+)*\s*")
_MEANT_AS_TIMES = re.compile(
    r"\W*(?:\d+\s+)?\d+[:.]\d+(?:[:.,]\d+[.,]\d|\S*\s*[-–—→>]+\s*\d+:\d+[:.,]\d|.*-->)"
)
_ASIDE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
FORM = "00:01:02.500 --> 00:01:04.000"


def cues_in(text: str, name: str) -> list[Cue]:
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
        said = _text(body, name, place + 2, is_vtt=is_vtt)
        cues.append(Cue(*times[place], marked_up(said)))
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


def _text(body: list[str], name: str, first_line: int, *, is_vtt: bool) -> str:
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
