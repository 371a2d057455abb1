"""How a recording is cut into clips. A clip's text is None where nobody knows its words."""

from collections.abc import Callable
from itertools import pairwise

from collector.corpus import texts
from collector.corpus.content import Content
from collector.corpus.verifying import ROUNDING_S
from qc.audio.segmentation import segments as cut_at_pauses
from qc.rules import Rules

Cut = tuple[float, float, str | None]
PIECE_S = 30.0


def whole(content: Content, duration_s: float) -> list[Cut]:
    return [(0.0, duration_s, None if content["text_state"] == texts.NONE else content["text"])]


def segments(content: Content, duration_s: float) -> list[Cut]:
    """Words have no times of their own, so a cut inside a piece moves to its nearer end."""
    worded = _worded(content)
    cuts = {start for start, _end in content["segments"]}
    for start, end in _stretches(worded):
        inside = {cut for cut in cuts if start < cut < end}
        cuts = cuts - inside | {start if cut - start < end - cut else end for cut in inside}
    edges = [0.0, *sorted(c for c in cuts if ROUNDING_S < c < duration_s - ROUNDING_S), duration_s]
    if len(edges) == 2:
        return whole(content, duration_s)
    return [
        (start, end, _joined([p for p in worded if start <= (p[0] + p[1]) / 2 < end]))
        for start, end in pairwise(edges)
    ]


def pieces(content: Content, duration_s: float) -> list[Cut]:
    cuts: list[Cut] = []
    for start, end, text in _worded(content) or whole(content, duration_s):
        if end - start <= PIECE_S + ROUNDING_S:
            cuts.append((start, min(end, start + PIECE_S), text))
            continue
        speech = [(a - start, b - start) for a, b in content["speech"] if a < end and b > start]
        parts = cut_at_pauses(speech, end - start, Rules(max_segment_s=PIECE_S))
        cuts += [(start + a, start + b, None) for a, b in parts]
    return cuts


def long(content: Content, duration_s: float) -> list[Cut]:
    if worded := _worded(content):
        return [(worded[0][0], max(end for _start, end, _text in worded), _joined(worded))]
    [(start, end, text)] = whole(content, duration_s)
    speech = content["speech"]
    return [(speech[0][0], speech[-1][1], text) if speech else (start, end, text)]


def _worded(content: Content) -> list[Cut]:
    return sorted((start, end, text) for start, end, text, *_ in content["pieces"] if text.strip())


def _stretches(worded: list[Cut]) -> list[list[float]]:
    """Pieces that overlap cannot be parted, so they count as one."""
    merged: list[list[float]] = []
    for start, end, _text in worded:
        if merged and start < merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return merged


def _joined(cuts: list[Cut]) -> str | None:
    return " ".join(text for _start, _end, text in cuts if text) or None


FORMS: dict[str, tuple[Callable[[Content, float], list[Cut]], str]] = {
    "whole": (whole, "Whole recordings"),
    "segments": (segments, "Short-form: segments that tile each recording"),
    "pieces": (pieces, "Short-form: pieces of at most 30 s, for training"),
    "long": (long, "Long-form: from the first labelled piece to the last"),
}
