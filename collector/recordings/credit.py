"""The one place where status and credit are derived, from measurements, flags and decisions."""

from collections.abc import Iterable, Sequence

from django.db.models import QuerySet
from django.utils import timezone

from collector.campaigns.models import Speaker
from collector.recordings.models import Decision, Flag, Recording
from qc.compensation import qualifies

Status = Recording.Status


def status_of(recording: Recording, flags: Iterable[Flag], verdict: str | None) -> str:
    if verdict == Decision.Verdict.REJECT:
        return Status.REJECTED
    if recording.checked_at is None:
        return Status.PENDING
    if recording.voiced_ms is None:  # Checked, and no usable audio was found.
        return Status.REJECTED
    if verdict == Decision.Verdict.ACCEPT or not any(flag.holds for flag in flags):
        return Status.ACCEPTED
    return Status.HELD


def credits_of(accepted: Sequence[Recording]) -> dict[int, int]:
    """For one person's accepted recordings: each stimulus earns once, on its longest-voiced."""
    best: dict[object, Recording] = {}
    for recording in sorted(accepted, key=lambda take: (-(take.voiced_ms or 0), take.arrival)):
        if recording.source_id is None:  # Imported audio earns nothing.
            best.setdefault(recording.stimulus_id or recording.uuid, recording)
    return {recording.pk: recording.voiced_ms or 0 for recording in best.values()}


def settle(changed: Iterable[Recording]) -> None:
    """Bring status and credit up to date. Call it in a transaction, under the campaign's lock."""
    changed = list(changed)
    _settle_recordings(Recording.objects.filter(pk__in=[r.pk for r in changed if not r.speaker_id]))
    speakers = Speaker.objects.filter(pk__in={r.speaker_id for r in changed if r.speaker_id})
    for speaker in {speaker.person_id: speaker for speaker in speakers}.values():
        settle_speaker(speaker)


def settle_speaker(speaker: Speaker) -> None:
    group = list(speaker.same_person().select_related("terms"))
    total_ms = _settle_recordings(Recording.objects.filter(speaker__in=group))
    for member in group:
        credited_ms = 0 if member.merged_into_id else total_ms
        qualified = qualifies(credited_ms / 1000, member.terms.required_s)
        qualified_at = (member.qualified_at or timezone.now()) if qualified else None
        if (member.credited_ms, member.qualified_at) != (credited_ms, qualified_at):
            member.credited_ms, member.qualified_at = credited_ms, qualified_at
            member.save(update_fields=["credited_ms", "qualified_at"])


def _settle_recordings(queryset: QuerySet[Recording]) -> int:
    recordings = list(queryset)
    if not recordings:
        return 0
    flags: dict[int | None, list[Flag]] = {}
    for flag in Flag.objects.filter(recording__in=queryset).defer("evidence"):
        flags.setdefault(flag.recording_id, []).append(flag)
    # In order of making, so each recording keeps its latest.
    decisions = Decision.objects.filter(recording__in=queryset)
    verdicts = dict(decisions.values_list("recording", "verdict"))

    statuses = {r.pk: status_of(r, flags.get(r.pk, []), verdicts.get(r.pk)) for r in recordings}
    credits = credits_of([r for r in recordings if statuses[r.pk] == Status.ACCEPTED])
    for recording in recordings:
        status, credited_ms = statuses[recording.pk], credits.get(recording.pk, 0)
        if (recording.status, recording.credited_ms) != (status, credited_ms):
            recording.status, recording.credited_ms = status, credited_ms
            recording.save(update_fields=["status", "credited_ms"])
    return sum(credits.values())
