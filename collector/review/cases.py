"""Describes recordings to a reviewer: as rows of a list, or as cases with all their evidence."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from collector.campaigns.models import Speaker
from collector.checks.models import Draft, Estimate, Turn
from collector.recordings import decisions
from collector.recordings.models import Measurement, Recording, to_seconds
from collector.review import queue
from collector.review.filters import MOST_LISTED, Filter
from collector.review.reviewer import Reviewer
from qc.flags import ALWAYS_REVIEWED, explain


def matching_ids(reviewer: Reviewer, filters: Filter) -> QuerySet:
    """Return the ids of the recordings that pass the filter.

    Held recordings come oldest first, and all others newest first.
    """
    found = filters.apply(reviewer).exclude(pk__in=_claimed_for_opinion(reviewer))
    ordered = found.order_by("pk" if filters.status == Recording.Status.HELD else "-pk")
    return ordered.values_list("pk", flat=True)[:MOST_LISTED]


def load(pks: Sequence[int]) -> list[Recording]:
    """Fetch recordings in the order given, leaving out any that were deleted."""
    related = Recording.objects.select_related("speaker", "stimulus").prefetch_related("flags")
    found = related.in_bulk(pks)
    return [found[pk] for pk in pks if pk in found]


def rows(recordings: Sequence[Recording]) -> list[dict[str, Any]]:
    """Return a list row for each recording. It names a speaker only by pseudonym."""
    # Versions first: if a decision lands between the two reads, acting on the row is refused.
    versions = decisions.versions(recordings)
    decided = {d.recording_id: d for d in decisions.standing().filter(recording__in=recordings)}
    return [
        {
            "id": recording.uuid,
            "release_id": recording.release_id,
            "version": versions[recording.pk],
            "status": recording.status,
            "language": recording.language,
            "speaker": recording.speaker and recording.speaker.pseudonym,
            "received_at": recording.received_at,
            "duration_s": to_seconds(recording.duration_ms),
            "voiced_s": to_seconds(recording.voiced_ms),
            "flags": [
                {
                    "name": flag.name,
                    "holds": flag.holds,
                    "evidence": explain(flag.name, flag.evidence),
                }
                for flag in recording.flags.all()
            ],
            "decision": decided.get(recording.pk),
        }
        for recording in recordings
    ]


def describe(reviewer: Reviewer, pks: Sequence[int]) -> list[dict[str, Any]]:
    """Return all that a reviewer needs to decide each of these recordings.

    A case for a second opinion hides the first decision and all that would give it away.
    """
    recordings, blind = load(pks), _claimed_for_opinion(reviewer)
    duplicates = {
        flag.recording_id: flag.evidence
        for recording in recordings
        for name in ("same_rhythm", "duplicate")  # If it has both, the one that holds is shown.
        for flag in recording.flags.all()
        if flag.name == name and "of" in flag.evidence
    }
    named = Recording.objects.filter(uuid__in=[found["of"] for found in duplicates.values()])
    earlier = {str(take.uuid): take for take in named.select_related("speaker", "stimulus")}
    measured = Measurement.objects.filter(recording__in=[*recordings, *earlier.values()])
    speech = {row.pk: row.figures.get("speech", []) for row in measured}
    person_ids = [
        take.speaker.person_id for take in recordings if take.speaker and not take.source_id
    ]
    people = Speaker.objects.select_related("terms").in_bulk(person_ids)

    drafts, estimates = Draft.objects.in_bulk(pks), Estimate.objects.in_bulk(pks)
    turns = list(Turn.objects.filter(recording__in=pks))

    def playback(recording: Recording) -> dict[str, Any]:
        address = f"/api/v1/campaigns/{reviewer.campaign.slug}/review/recordings/{recording.uuid}"
        return {
            "release_id": recording.release_id,
            "speaker": recording.speaker and recording.speaker.pseudonym,
            "stimulus": recording.stimulus,
            "received_at": recording.received_at,
            "duration_s": to_seconds(recording.duration_ms),
            "audio": None if recording.duration_ms is None else f"{address}/audio",
            "speech": speech.get(recording.pk, []),
        }

    def duplicate(evidence: dict[str, Any]) -> dict[str, Any]:
        first = earlier.get(evidence["of"])
        missing = "withheld" if first and first.speaker_id in reviewer.withheld else ""
        shown = playback(first) if first and not missing else None
        return evidence | {"earlier": shown, "missing": missing if first else "deleted"}

    built = []
    for recording, row in zip(recordings, rows(recordings), strict=True):
        case = row | playback(recording) | {"task": _task(reviewer, recording, row)}
        person = people.get(recording.speaker.person_id) if recording.speaker else None
        case["short_s"] = person and max(person.terms.required_s - person.credited_ms / 1000, 0)
        case["draft"] = drafts.get(recording.pk)
        case["turns"] = [turn for turn in turns if turn.recording_id == recording.pk]
        case["quality"] = getattr(estimates.get(recording.pk), "quality", None)
        found = duplicates.get(recording.pk)
        case["duplicate"] = duplicate(found) if found else None
        if recording.pk in blind:
            case |= {"task": "second_opinion", "status": None, "decision": None, "short_s": None}
        built.append(case)
    return built


def _claimed_for_opinion(reviewer: Reviewer) -> list[int]:
    """Return the ids that the reviewer has claimed for a second opinion, and must judge blind."""
    claimed = list(queue.claims_of(reviewer).values_list("recording", flat=True))
    sampled = queue.opinions_wanted(reviewer).filter(recording__in=claimed)
    return list(sampled.values_list("recording", flat=True))


def _task(reviewer: Reviewer, recording: Recording, row: dict[str, Any]) -> str:
    """Return why the recording needs review: "held", "spot_check" or "none"."""
    if recording.status == Recording.Status.HELD:
        return "held"
    listed = not recording.source_id and any(it["name"] in ALWAYS_REVIEWED for it in row["flags"])
    sampled = listed or recording.lot < reviewer.campaign.spot_check_percent
    undecided = recording.status == Recording.Status.ACCEPTED and not row["decision"]
    return "spot_check" if sampled and undecided else "none"
