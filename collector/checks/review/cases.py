"""All that a reviewer needs to decide one recording."""

from collections.abc import Sequence
from typing import Any

from collector.campaigns.models import Speaker
from collector.checks.deep.models import Draft, Estimate, Turn
from collector.checks.review import listing
from collector.checks.review.reviewer import Reviewer
from collector.recordings.feedback import seconds
from collector.recordings.models import Measurement, Recording


def cases(reviewer: Reviewer, pks: Sequence[int]) -> list[dict[str, Any]]:
    recordings, blind = listing.load(pks), listing.blind_to(reviewer)
    duplicates = {
        flag.recording_id: flag.evidence
        for recording in recordings
        for flag in recording.flags.all()
        if flag.name == "duplicate" and "of" in flag.evidence
    }
    named = Recording.objects.filter(uuid__in=[found["of"] for found in duplicates.values()])
    earlier = {str(take.uuid): take for take in named.select_related("speaker", "stimulus")}
    measured = Measurement.objects.filter(recording__in=[*recordings, *earlier.values()])
    speech = {row.pk: row.figures.get("speech", []) for row in measured}
    wanted = [take.speaker.person_id for take in recordings if take.speaker and not take.source_id]
    people = Speaker.objects.select_related("terms").in_bulk(wanted)

    drafts, estimates = Draft.objects.in_bulk(pks), Estimate.objects.in_bulk(pks)
    turns = list(Turn.objects.filter(recording__in=pks))

    def sound(recording: Recording) -> dict[str, Any]:
        address = f"/api/v1/campaigns/{reviewer.campaign.slug}/review/recordings/{recording.uuid}"
        return {
            "speaker": recording.speaker and recording.speaker.pseudonym,
            "stimulus": recording.stimulus,
            "received_at": recording.received_at,
            "duration_s": seconds(recording.duration_ms),
            "audio": None if recording.duration_ms is None else f"{address}/audio",
            "speech": speech.get(recording.pk, []),
        }

    def duplicate(evidence: dict[str, Any]) -> dict[str, Any]:
        first = earlier.get(evidence["of"])
        missing = "withheld" if first and first.speaker_id in reviewer.unheard else ""
        shown = sound(first) if first and not missing else None
        return evidence | {"earlier": shown, "missing": missing if first else "deleted"}

    built = []
    for recording, row in zip(recordings, listing.rows(recordings), strict=True):
        case = row | sound(recording) | {"task": _task(reviewer, recording, row)}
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


def _task(reviewer: Reviewer, recording: Recording, row: dict[str, Any]) -> str:
    if recording.status == Recording.Status.HELD:
        return "held"
    sampled = recording.lot < reviewer.campaign.spot_check_percent
    undecided = recording.status == Recording.Status.ACCEPTED and not row["decision"]
    return "spot_check" if sampled and undecided else "none"
