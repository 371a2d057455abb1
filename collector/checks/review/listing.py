"""Recordings in a list, to be decided many at once."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from collector.checks.review import opinions
from collector.checks.review.claims import claims_of
from collector.checks.review.filters import MOST, Filter
from collector.checks.review.reviewer import Reviewer
from collector.recordings import decisions
from collector.recordings.evidence import explain
from collector.recordings.feedback import seconds
from collector.recordings.models import Recording

ORDER = {"": ("-pk",), "held": ("received_at", "pk")}
NEWEST_FIRST = ("-received_at", "-pk")


def matching(reviewer: Reviewer, wanted: Filter) -> QuerySet:
    """Their keys. Held recordings come oldest first, and all others newest first."""
    found = wanted.within(reviewer).exclude(pk__in=blind_to(reviewer))
    ordered = found.order_by(*ORDER.get(wanted.status, NEWEST_FIRST))
    return ordered.values_list("pk", flat=True)[:MOST]


def blind_to(reviewer: Reviewer) -> list[int]:
    """Recordings that the reviewer has in hand for a second opinion."""
    in_hand = list(claims_of(reviewer).values_list("recording", flat=True))
    sampled = opinions.wanted(reviewer).filter(recording__in=in_hand)
    return list(sampled.values_list("recording", flat=True))


def load(pks: Sequence[int]) -> list[Recording]:
    related = Recording.objects.select_related("speaker", "stimulus").prefetch_related("flags")
    found = related.in_bulk(pks)
    return [found[pk] for pk in pks if pk in found]


def rows(recordings: Sequence[Recording]) -> list[dict[str, Any]]:
    """Of a speaker, only the pseudonym."""
    # Versions first: if a decision lands between the two reads, acting on the row is refused.
    versions = decisions.versions(recordings)
    decided = {d.recording_id: d for d in decisions.standing().filter(recording__in=recordings)}
    return [
        {
            "id": recording.uuid,
            "version": versions[recording.pk],
            "status": recording.status,
            "speaker": recording.speaker and recording.speaker.pseudonym,
            "received_at": recording.received_at,
            "duration_s": seconds(recording.duration_ms),
            "voiced_s": seconds(recording.voiced_ms),
            "flags": [
                {"name": flag.name, "holds": flag.holds, "evidence": explain(flag)}
                for flag in recording.flags.all()
            ],
            "decision": decided.get(recording.pk),
        }
        for recording in recordings
    ]
