"""Cuts a recording into the clips that layouts write.

Each of the FORMS is one way to cut. A cut's text is None where nobody knows its words.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, cast

from collector.corpus import allowlist, texts
from collector.releases import profiles
from collector.releases.audio import Audio
from collector.releases.content import ROUNDING_S, Content
from qc.audio.segmentation import segments as cut_at_pauses
from qc.rules import Rules
from qc.speech.languages import is_code_switched

Cut = tuple[float, float, str | None]
Chunk = tuple[float, float, str, str]  # The last is its speaker's label in the recording.
PIECE_S = 30.0
OTHER_VOICES_S = 0.25  # The edges of turns are not exact.


class Timeline:
    """An index that finds the spans in a stretch of a long recording without reading them all.

    Spans are [start_s, end_s, ...] rows, and may overlap.
    """

    def __init__(self, spans: Iterable[list[Any]]) -> None:
        self._spans = sorted(spans, key=lambda span: span[0])
        self._starts = [span[0] for span in self._spans]
        self._reach = list(accumulate((span[1] for span in self._spans), max))

    def touching(self, start: float, end: float) -> list[list[Any]]:
        near = self._spans[bisect_right(self._reach, start) : bisect_left(self._starts, end)]
        return [span for span in near if span[1] > start]


@dataclass(frozen=True)
class Clip:
    """One clip of a recording, as every layout sees it. `first` and `last` are frames at `rate`."""

    id: str  # Starts with the speaker's, as Kaldi wants.
    recording: str
    speaker: str
    split: str
    language: str  # Its code.
    profile: profiles.Profile
    first: int
    last: int
    rate: int
    text: str
    standard_text: str  # Empty unless its recording has one.
    text_state: str
    fields: dict[str, Any]  # The recording's, from `content.fields_of`.
    timelines: dict[str, Timeline]  # The recording's segments, pieces and turns.
    label: str  # Its one speaker's label in the recording, if it is a chunk.
    has_speaker: bool  # If not, `speaker` stands for a source, where anyone may speak.
    sound: Audio | None  # Open until the next recording's first clip.

    @property
    def audio(self) -> Audio:
        assert self.sound, "A layout asked for audio that this archive leaves out."
        return self.sound

    @property
    def frames(self) -> int:
        return self.last - self.first

    @property
    def duration_s(self) -> float:
        return self.frames / self.rate

    def within(self, kind: str) -> list[list[Any]]:
        """Return the recording's spans of this kind that the clip holds, in the clip's time."""
        offset = self.first / self.rate
        moved = (
            [round(max(a - offset, 0), 3), min(round(b - offset, 3), self.duration_s), *rest]
            for a, b, *rest in self.timelines[kind].touching(offset, self.last / self.rate)
        )
        return [span for span in moved if span[1] - span[0] >= 0.001]

    def row(self) -> dict[str, Any]:
        """Return the clip's metadata for a manifest. It is flat, and only a measure can be null."""
        own = {
            "id": self.id,
            "recording": self.recording,
            "speaker": self.speaker,
            "split": self.split,
            "language": self.language,
            "recording_start_s": self.first / self.rate,
            "duration_s": self.duration_s,
            "sample_rate": self.rate,
            "text": self.text,
            "standard_text": self.standard_text,
            "text_state": self.text_state,
            "turn_label": self.label,
            "code_switched": is_code_switched(self.text, self.language),
        }
        shared = {key: value for key, value in self.fields.items() if key != "quality"}
        # Prefixed, since a coordinator's question could be called anything.
        profile = {f"speaker_{key}": value for key, value in self.profile.items()}
        return allowlist.only(allowlist.CLIP_FIELDS, own) | shared | profile


def cuts_of(form: str, content: Content, duration_s: float) -> Sequence[Cut | Chunk]:
    """Cut a recording in one of the FORMS. Each of its parts is cut as if it were a recording."""
    cut = FORMS[form][0]
    if "parts" not in content:
        return cut(content, duration_s)
    cuts: list[Any] = []
    for start, end in ((first / 1000, last / 1000) for first, last in content["parts"]):
        own = cut(_part_of(content, start, end), end - start)
        cuts += [(start + a, start + b, *rest) for a, b, *rest in own]
    return cuts


def _part_of(content: Content, start: float, end: float) -> Content:
    """Return the content between two times, in seconds from the first."""
    whole: Any = content
    part = whole | {
        kind: [
            [max(a, start) - start, min(b, end) - start, *rest]
            for a, b, *rest in whole[kind]
            if min(b, end) - max(a, start) > 0.0005
        ]
        for kind in ("pieces", "segments", "speech", "turns", "silenced")
    }
    part["text"] = _joined_text(_pieces_with_text(part)) or ""
    if not part["pieces"]:
        part["text_state"] = texts.NONE
    return cast(Content, part)


def _cut_whole(content: Content, duration_s: float) -> list[Cut]:
    return [(0.0, duration_s, None if content["text_state"] == texts.NONE else content["text"])]


def _cut_segments(content: Content, duration_s: float) -> list[Cut]:
    """Cut the recording at its segments' edges.

    Words have no times of their own, so a cut inside a piece moves to the piece's nearer end.
    """
    worded = _pieces_with_text(content)
    stretches, cuts = Timeline(_merge_overlaps(worded)), set()
    for cut, _end in content["segments"]:
        [(start, end)] = stretches.touching(cut, cut) or [[cut, cut]]
        cuts.add(start if cut - start < end - cut else end)
    edges = [0.0, *sorted(c for c in cuts if ROUNDING_S < c < duration_s - ROUNDING_S), duration_s]
    if len(edges) == 2:
        return _cut_whole(content, duration_s)
    inside: list[list[Cut]] = [[] for _edge in range(len(edges) + 1)]
    for piece in worded:
        inside[bisect_right(edges, (piece[0] + piece[1]) / 2)].append(piece)
    return [(*span, _joined_text(inside[n])) for n, span in enumerate(pairwise(edges), 1)]


def _cut_pieces(content: Content, duration_s: float) -> list[Cut]:
    """Cut out each piece with text. One over PIECE_S is split at pauses and loses its text."""
    cuts: list[Cut] = []
    spoken = Timeline(content["speech"])
    for start, end, text in _pieces_with_text(content) or _cut_whole(content, duration_s):
        if end - start <= PIECE_S + ROUNDING_S:
            cuts.append((start, min(end, start + PIECE_S), text))
            continue
        speech = [(a - start, b - start) for a, b in spoken.touching(start, end)]
        parts = cut_at_pauses(speech, end - start, Rules(max_segment_s=PIECE_S))
        cuts += [(start + a, start + b, None) for a, b in parts]
    return cuts


def _cut_chunks(content: Content, duration_s: float) -> list[Chunk]:
    """Cut out the pieces that can be trained on as they are, and leave out the rest.

    Such a piece has text and one voice, lasts at most PIECE_S, and touches no silenced span.
    """
    worded = [piece for piece in content["pieces"] if piece[2].strip()]
    if not worded and content["text"].strip():
        worded = [[0.0, duration_s, content["text"]]]
    labelled = [[start, end, *label] for start, end, _text, *label in worded if label]
    turns, silenced = Timeline(content["turns"] or labelled), Timeline(content["silenced"])
    found = []
    for start, end, text, *given in sorted(worded, key=_times):
        seconds_by_voice: dict[str, float] = defaultdict(float)
        for a, b, voice in turns.touching(start, end):
            seconds_by_voice[voice] += min(b, end) - max(a, start)
        label = (
            given[0]
            if given
            else max(seconds_by_voice, key=seconds_by_voice.__getitem__, default="")
        )
        is_alone = sum(seconds_by_voice.values()) - seconds_by_voice[label] <= OTHER_VOICES_S
        # Captions that run past the end are kept in a last sliver, which holds no speech.
        if (
            is_alone
            and ROUNDING_S < end - start <= PIECE_S + ROUNDING_S
            and not silenced.touching(start, end)
        ):
            found.append((start, min(end, start + PIECE_S), text, str(label)))
    return found


def _cut_long(content: Content, duration_s: float) -> list[Cut]:
    """Cut out one clip from the first piece with text to the last, or else all the speech."""
    if worded := _pieces_with_text(content):
        return [(worded[0][0], max(end for _start, end, _text in worded), _joined_text(worded))]
    [(start, end, text)] = _cut_whole(content, duration_s)
    speech = content["speech"]
    return [(speech[0][0], speech[-1][1], text) if speech else (start, end, text)]


def _pieces_with_text(content: Content) -> list[Cut]:
    worded = [(start, end, text) for start, end, text, *_ in content["pieces"] if text.strip()]
    return sorted(worded, key=_times)


def _times(piece: Sequence[Any]) -> tuple[float, float]:
    """Order pieces without their words, so that both texts of a recording are cut alike."""
    return piece[0], piece[1]


def _merge_overlaps(worded: list[Cut]) -> list[list[float]]:
    """Merge pieces that overlap into one span, since no cut can part them."""
    merged: list[list[float]] = []
    for start, end, _text in worded:
        if merged and start < merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return merged


def _joined_text(cuts: list[Cut]) -> str | None:
    return " ".join(text for _start, _end, text in cuts if text) or None


FORMS: dict[str, tuple[Callable[[Content, float], Sequence[Cut | Chunk]], str]] = {
    "whole": (_cut_whole, "Whole recordings"),
    "segments": (_cut_segments, "Short-form: segments that tile each recording"),
    "pieces": (_cut_pieces, "Short-form: pieces of at most 30 s, for training"),
    "chunks": (_cut_chunks, "Chunks for training: one speaker, at most 30 s, always with text"),
    "long": (_cut_long, "Long-form: from the first labelled piece to the last"),
}
