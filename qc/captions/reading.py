"""Captions as timed words, and RTTM as turns. Both raise Unreadable, naming the line."""

import json
import re
from itertools import groupby, pairwise
from pathlib import PurePath
from typing import Any

from qc.captions import json3, timed_text
from qc.captions.cues import Cue
from qc.captions.rolling import unrolled
from qc.scoring.reading import Unreadable, turns_in

__all__ = ["Unreadable", "read_turns", "read_words"]

MAX_BYTES = 50_000_000
MAX_LABEL = 20
TOGETHER_S = 0.3  # Cues that overlap and start this close are on the screen as one.


def read_words(data: bytes, name: str) -> list[list[Any]]:
    """[start_s, end_s, word] in order. Words with no times of their own share their cue's."""
    text = _decoded(data, name)
    if text.lstrip().startswith("{") or name.lower().endswith(".json3"):
        cues = _in_order(json3.cues_in(text, name))
    else:
        cues = unrolled(_in_order(timed_text.cues_in(text, name)))
    cues = _joined([cue for cue in cues if cue.words])
    if not cues:
        raise Unreadable(f"{name} has no words.")
    # A cue often stays on the screen while the next one is spoken.
    ends = [min(cue.end_s, after.start_s) for cue, after in pairwise(cues)] + [cues[-1].end_s]
    return [word for cue, end in zip(cues, ends, strict=True) for word in _timed(cue, end)]


def read_turns(data: bytes, name: str) -> list[list[Any]]:
    """[start_s, end_s, label]. Of several recordings, the one that the file is named for."""
    recordings = turns_in(name, _decoded(data, name))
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


def _decoded(data: bytes, name: str) -> str:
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
    """Styled captions draw a cue several times over, for its shadow and outline."""
    once = {(cue.start_s, cue.end_s, *(word.text for word in cue.words)): cue for cue in cues}
    return sorted(once.values(), key=lambda cue: cue.start_s)


def _joined(cues: list[Cue]) -> list[Cue]:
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


def _timed(cue: Cue, end_s: float) -> list[list[Any]]:
    starts, groups = [cue.start_s], []
    for time, words in groupby(cue.words, lambda word: word.start_s):
        starts.append(min(max(time or 0, starts[-1]), end_s))
        groups.append([word.text for word in words])
    spans = pairwise([*starts[1:], end_s])
    return [[*span, word] for span, words in zip(spans, groups, strict=True) for word in words]
