"""How a recording is cut into clips. A clip's text is None where nobody knows its words."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

from collector.corpus import texts
from collector.corpus.content import Content
from collector.corpus.timeline import Timeline
from collector.corpus.verifying import ROUNDING_S
from qc.audio.segmentation import segments as cut_at_pauses
from qc.rules import Rules

Cut = tuple[float, float, str | None]
Chunk = tuple[float, float, str, str]  # The last is its speaker's label in the recording.
PIECE_S = 30.0
OTHER_VOICES_S = 0.25  # The edges of turns are not exact.


def whole(content: Content, duration_s: float) -> list[Cut]:
    return [(0.0, duration_s, None if content["text_state"] == texts.NONE else content["text"])]


def segments(content: Content, duration_s: float) -> list[Cut]:
    """Words have no times of their own, so a cut inside a piece moves to its nearer end."""
    worded = _worded(content)
    stretches, cuts = Timeline(_stretches(worded)), set()
    for cut, _end in content["segments"]:
        [(start, end)] = stretches.touching(cut, cut) or [[cut, cut]]
        cuts.add(start if cut - start < end - cut else end)
    edges = [0.0, *sorted(c for c in cuts if ROUNDING_S < c < duration_s - ROUNDING_S), duration_s]
    if len(edges) == 2:
        return whole(content, duration_s)
    inside: list[list[Cut]] = [[] for _edge in range(len(edges) + 1)]
    for piece in worded:
        inside[bisect_right(edges, (piece[0] + piece[1]) / 2)].append(piece)
    return [(*span, _joined(inside[n])) for n, span in enumerate(pairwise(edges), 1)]


def pieces(content: Content, duration_s: float) -> list[Cut]:
    cuts: list[Cut] = []
    spoken = Timeline(content["speech"])
    for start, end, text in _worded(content) or whole(content, duration_s):
        if end - start <= PIECE_S + ROUNDING_S:
            cuts.append((start, min(end, start + PIECE_S), text))
            continue
        speech = [(a - start, b - start) for a, b in spoken.touching(start, end)]
        parts = cut_at_pauses(speech, end - start, Rules(max_segment_s=PIECE_S))
        cuts += [(start + a, start + b, None) for a, b in parts]
    return cuts


def chunks(content: Content, duration_s: float) -> list[Chunk]:
    """Pieces that can be trained on as they are. The rest of the recording is left out."""
    worded = [piece for piece in content["pieces"] if piece[2].strip()]
    if not worded and content["text"].strip():
        worded = [[0.0, duration_s, content["text"]]]
    labelled = [[start, end, *label] for start, end, _text, *label in worded if label]
    turns, silenced = Timeline(content["turns"] or labelled), Timeline(content["silenced"])
    found = []
    for start, end, text, *given in sorted(worded):
        heard: dict[str, float] = defaultdict(float)
        for a, b, voice in turns.touching(start, end):
            heard[voice] += min(b, end) - max(a, start)
        label = given[0] if given else max(heard, key=heard.__getitem__, default="")
        is_alone = sum(heard.values()) - heard[label] <= OTHER_VOICES_S
        # Captions that run past the end are kept in a last sliver, which holds no speech.
        if (
            is_alone
            and ROUNDING_S < end - start <= PIECE_S + ROUNDING_S
            and not silenced.touching(start, end)
        ):
            found.append((start, min(end, start + PIECE_S), text, str(label)))
    return found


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


FORMS: dict[str, tuple[Callable[[Content, float], Sequence[Cut | Chunk]], str]] = {
    "whole": (whole, "Whole recordings"),
    "segments": (segments, "Short-form: segments that tile each recording"),
    "pieces": (pieces, "Short-form: pieces of at most 30 s, for training"),
    "chunks": (chunks, "Chunks for training: one speaker, at most 30 s, always with text"),
    "long": (long, "Long-form: from the first labelled piece to the last"),
}
