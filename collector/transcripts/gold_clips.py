"""Cuts a long recording into the clips that a gold set can draw, and finds those it drew."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from django.db.models import F, Func, QuerySet, Value
from django.db.models.functions import Greatest

from collector.recordings.models import Recording
from collector.transcripts import documents
from collector.transcripts.models import GoldClip, GoldSet, Transcript

MIN_SPEECH_SHARE = 0.1  # A clip with less is music or silence, and nothing to transcribe.


class Passage(NamedTuple):
    """A whole recording, or one part of it."""

    recording: int
    start_ms: int = 0
    end_ms: int = 0  # 0 for the whole.

    def __str__(self) -> str:
        return f"{self.recording}:{self.start_ms}" if self.end_ms else str(self.recording)

    def holds(self, start_ms: float, end_ms: float) -> bool:
        """Return whether the middle of this span is in the passage."""
        return not self.end_ms or self.start_ms <= (start_ms + end_ms) / 2 < self.end_ms


def count(duration_ms: int, clip_s: int) -> int:
    """Return how many clips `cut` shares a recording into."""
    return max((duration_ms + clip_s * 500) // (clip_s * 1000), 1)


def count_in_query(clip_s: int) -> Func:
    """Return `count`, for a query on recordings."""
    return Greatest((F("duration_ms") + clip_s * 500) / (clip_s * 1000), Value(1))


def cut(pk: int, duration_ms: int, speech: Sequence[Sequence[float]], clip_s: int) -> list[Passage]:
    """Share a recording into clips of about this length, and return those with speech.

    Each edge moves to the nearest pause, by at most a quarter of a clip.
    """
    if (clips := count(duration_ms, clip_s)) == 1:
        return [Passage(pk)]
    spoken = [(round(start * 1000), round(end * 1000)) for start, end in speech]
    # Where a cut splits no word: the middle of each pause.
    pauses = [(before[1] + after[0]) // 2 for before, after in pairwise(spoken)]

    def edge(even: int) -> int:
        at = bisect_left(pauses, even)
        near = min(pauses[max(at - 1, 0) : at + 1], key=lambda it: abs(it - even), default=even)
        return near if abs(near - even) <= duration_ms / clips / 4 else even

    def speech_ms(start: int, end: int) -> int:
        near = spoken[max(bisect_left(spoken, (start,)) - 1, 0) : bisect_left(spoken, (end,))]
        return sum(max(min(b, end) - max(a, start), 0) for a, b in near)

    edges = [0, *(edge(duration_ms * n // clips) for n in range(1, clips)), duration_ms]
    return [
        Passage(pk, start, end)
        for start, end in pairwise(edges)
        if speech_ms(start, end) >= MIN_SPEECH_SHARE * (end - start)
    ]


def standing(gold_set: GoldSet) -> QuerySet[GoldClip]:
    """Return the set's clips, less those of recordings that are now rejected."""
    return gold_set.clips.exclude(recording__status=Recording.Status.REJECTED)


def drawn(gold_set: GoldSet) -> list[Passage]:
    rows = standing(gold_set).values_list("recording", "start_ms", "end_ms")
    return sorted(Passage(pk, start or 0, end or 0) for pk, start, end in rows)


def covered(gold_set: GoldSet, **of_transcript: Any) -> list[Passage]:
    """Return the clips that lie wholly in what a transcript with these fields covers."""
    found = Transcript.objects.filter(pk__in=gold_set.clips.values("recording"), **of_transcript)
    spans = dict(found.values_list("pk", "spans"))
    return [
        it for it in drawn(gold_set) if it.recording in spans and is_in(it, spans[it.recording])
    ]


def verified(gold_set: GoldSet) -> list[Passage]:
    return covered(gold_set, state=Transcript.State.VERIFIED)


def is_in(clip: Passage, spans: Iterable[Sequence[int]] | None) -> bool:
    """Return whether a transcript with these spans covers all of the clip."""
    if spans is None or not clip.end_ms:
        return spans is None
    reached = clip.start_ms
    for start, end in spans:
        if start <= reached < end:
            reached = end
    return reached >= clip.end_ms


def by_recording(passages: Iterable[Passage]) -> dict[int, list[Passage]]:
    grouped = defaultdict(list)
    for passage in passages:
        grouped[passage.recording].append(passage)
    return grouped


def fitted(clips: Iterable[Passage], pieces: Iterable[Sequence[Any]]) -> list[Passage]:
    """Move each edge that falls in a piece of the recording's text to that piece's nearer end.

    Words have no times of their own, so only then is a clip's text known. One that comes to nothing
    is dropped. Pieces are [start_s, end_s, text, ...].
    """
    stretches: list[list[int]] = []
    for start, end in sorted((round(it[0] * 1000), round(it[1] * 1000)) for it in pieces if it[2]):
        if stretches and start < stretches[-1][1]:
            stretches[-1][1] = max(stretches[-1][1], end)
        else:
            stretches.append([start, end])

    def moved(edge: int) -> int:
        start, end = next((it for it in stretches if it[0] < edge < it[1]), (edge, edge))
        return start if edge - start < end - edge else end

    found = []
    for clip in clips:
        start, end = moved(clip.start_ms), moved(clip.end_ms)
        if start < end or not clip.end_ms:
            found.append(Passage(clip.recording, start, end))
    return found


def fitted_to_transcripts(clips: Iterable[Passage]) -> list[Passage]:
    """Fit clips to their recordings' transcripts, which may have been made for more than them."""
    found = []
    for pk, own in by_recording(clips).items():
        rows = Transcript.objects.filter(pk=pk).values_list("document", flat=True)
        document = rows.first() if own[0].end_ms else None
        found += fitted(own, documents.pieces(document)) if document else own
    return found
