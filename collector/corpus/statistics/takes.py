"""Reads recordings with all that was found in them, a batch at a time."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from collector.checks.deep.models import Draft, Estimate, Turn
from collector.corpus.batching import batches
from collector.recordings.models import Flag, Recording, Segment

BATCH = 2000
IMPORTED = ("source", "origin__domain", "origin__captions")
PERSON = Coalesce("speaker__merged_into", "speaker")


class Drafted(NamedTuple):
    text: str
    pieces: list[Any]
    caption_overlap: float | None
    frequent_overlap: float | None
    relevance: float | None


class Take(NamedTuple):
    person: int | None
    stimulus: int | None
    duration_ms: int
    voiced_ms: int
    segments: list[tuple[float, float]]
    turns: list[tuple[float, float, str]]
    draft: Drafted | None
    heard_as: str
    off_topic: bool
    source: int | None
    domain: str
    captions: str


def in_order(recordings: QuerySet[Recording]) -> tuple[Sequence[int], set[int]]:
    """The recordings' ids, with each person's together, and those people."""
    ids, persons = array("q"), set()
    rows = recordings.annotate(person=PERSON).order_by("person", "source", "pk")
    for pk, person in rows.values_list("pk", "person").iterator(BATCH):
        ids.append(pk)
        persons.add(person)
    return ids, persons - {None}


def read(ids: Sequence[int], progress: Callable[[], None]) -> Iterator[Take]:
    """No cursor stays open between batches, so `progress` may write to the database."""
    for batch in batches(ids, BATCH):
        progress()
        yield from _batch(batch)


def _batch(ids: list[int]) -> list[Take]:
    segments = _by_recording(Segment.objects.all(), ids, "start_s", "end_s")
    turns = _by_recording(Turn.objects.all(), ids, "start_s", "end_s", "label")
    impersonal = Draft.objects.filter(recording__transcript__personal__isnull=True)
    drafts = _by_recording(impersonal, ids, *Drafted._fields)
    heard = _by_recording(Estimate.objects.all(), ids, "gender")
    flags = _by_recording(Flag.objects.all(), ids, "name")
    rows = Recording.objects.filter(pk__in=ids).annotate(person=PERSON)
    own = rows.values_list("pk", "person", "stimulus", "duration_ms", "voiced_ms", *IMPORTED)
    found = {
        pk: Take(
            person,
            stimulus,
            duration_ms or 0,
            voiced_ms or 0,
            segments[pk],
            sorted(turns[pk]),
            Drafted(*drafts[pk][0]) if drafts[pk] else None,
            heard[pk][0][0] if heard[pk] else "",
            ("off_topic",) in flags[pk],
            source,
            domain or "",
            captions or "",
        )
        for pk, person, stimulus, duration_ms, voiced_ms, source, domain, captions in own
    }
    return [found[pk] for pk in ids if pk in found]  # One can be deleted meanwhile.


def _by_recording(rows: QuerySet[Any], ids: list[int], *fields: str) -> dict[int, list[Any]]:
    grouped = defaultdict(list)
    for row in rows.filter(recording__in=ids).order_by().values_list("recording", *fields):
        grouped[row[0]].append(row[1:])
    return grouped
