"""Derives status and credit from measurements, flags and decisions.

No other module writes them.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from collector.campaigns.models import Speaker, Terms
from collector.campaigns.pay_rates import best_terms
from collector.recordings import kept_credit, speaker_flags
from collector.recordings.models import Decision, Flag, Recording
from qc.rules import qualifies

Status = Recording.Status
NEEDED = ("speaker", "stimulus", "source", "is_read", "checked_at", "voiced_ms")
DERIVED = (
    "credited_ms",
    "heard_ms",
    "qualified_at",
    "kept_ms",
    "kept_sure_ms",
    "terms",
    "own_terms",
)


def settle(changed: Iterable[Recording]) -> None:
    """Bring the status and credit of these recordings, and of their speakers, up to date.

    Call it in a transaction, under the campaign's lock.
    """
    earners = {r.pk: None if r.source_id else r.speaker_id for r in changed}
    # These earn nothing, so their speakers' other recordings need not be read.
    if unpaid := [pk for pk, speaker in earners.items() if not speaker]:
        _settle_recordings(Recording.objects.filter(pk__in=unpaid), {}, {})
    if paid := set(filter(None, earners.values())):
        speakers = Speaker.objects.filter(pk__in=paid)
        _settle_people({speaker.person_id for speaker in speakers.only("merged_into")})


def settle_speaker(speaker: Speaker) -> None:
    """Settle every recording of the person who this speaker is."""
    _settle_people({speaker.person_id})


def status_of(recording: Recording, flags: Iterable[Flag], decision: Decision | None) -> str:
    """Return the status that follows from a recording's check, flags and standing decision."""
    if decision and decision.verdict == Decision.Verdict.REJECT:
        return Status.REJECTED
    if recording.checked_at is None:
        return Status.PENDING
    if recording.voiced_ms is None:  # Checked, and no usable audio was found.
        return Status.REJECTED
    accepted_in = decision.pk if decision else 0
    holding = any(flag.holds and flag.after_decision >= accepted_in for flag in flags)
    return Status.HELD if holding else Status.ACCEPTED


def credits_of(accepted: Sequence[Recording], reading_ms: int = 0) -> dict[int, int]:
    """Return the credited milliseconds, by id, of one person's accepted recordings.

    Each stimulus earns once, on its longest-voiced take. Sentences earn in the order of their
    arrival, until they come to `reading_ms`.
    """
    best: dict[object, Recording] = {}
    for recording in sorted(accepted, key=lambda take: (-(take.voiced_ms or 0), take.arrival)):
        if recording.source_id is None:  # Imported audio earns nothing.
            best.setdefault(recording.stimulus_id or -recording.pk, recording)
    credits = {}
    for recording in sorted(best.values(), key=lambda take: take.arrival):
        earned = recording.voiced_ms or 0
        if recording.is_read:
            earned = min(earned, reading_ms)
            reading_ms -= earned
        credits[recording.pk] = earned
    return credits


def _settle_people(people: set[int]) -> None:
    """Update these people's recordings, credit, terms, qualification and speaker flags.

    It takes the same few queries however many people there are.
    """
    group = Speaker.objects.filter(Q(pk__in=people) | Q(merged_into__in=people))
    members = list(group.select_related("terms", "own_terms").order_by("pk"))
    person_of: dict[int | None, int] = {member.pk: member.person_id for member in members}
    reading_ms: dict[int | None, int] = defaultdict(int)
    for member in members:  # Merged speakers get the most that any of them was promised.
        promised = (member.own_terms or member.terms).reading_s * 1000
        reading_ms[member.person_id] = max(reading_ms[member.person_id], promised)
    theirs = Recording.objects.filter(speaker__in=members)
    earning, statuses = _settle_recordings(theirs, person_of, reading_ms)
    floors = kept_credit.by_person(person_of, statuses)
    merged_terms: dict[int | None, list[Terms]] = defaultdict(list)
    for member in members:
        merged_terms[member.merged_into_id].append(member.own_terms or member.terms)
    moved = []
    for member in members:
        takes, floor = earning.get(member.pk, []), floors.get(member.pk, kept_credit.Kept())
        credited_ms = sum(take.credited_ms for take in takes)
        heard_ms = sum(take.credited_ms for take in takes if take.heard)
        terms = own = member.own_terms or member.terms
        if others := merged_terms.get(member.pk):  # A merge must not cost what either had earned.
            terms = best_terms([own, *others], max(credited_ms, floor.ms))
        qualified = qualifies(credited_ms / 1000, terms.required_s)
        qualified_at = (member.qualified_at or timezone.now()) if qualified else None
        if floor.ms <= credited_ms or not qualifies(floor.ms / 1000, terms.required_s):
            floor = kept_credit.Kept()
        values = (credited_ms, heard_ms, qualified_at, *floor, terms, None if terms == own else own)
        derived = dict(zip(DERIVED, values, strict=True))
        if any(getattr(member, field) != value for field, value in derived.items()):
            moved.append(Speaker(pk=member.pk, **derived))
    Speaker.objects.bulk_update(moved, DERIVED, batch_size=200)
    speaker_flags.update_flags([member.pk for member in members])


def _settle_recordings(
    queryset: QuerySet[Recording],
    person_of: dict[int | None, int],
    reading_ms: dict[int | None, int],
) -> tuple[dict[int | None, list[Recording]], dict[int, str]]:
    """Update the recordings. Return each person's accepted takes, and each recording's status."""
    recordings = list(queryset.only(*NEEDED, "status", "credited_ms", "heard"))
    flags: dict[int | None, list[Flag]] = defaultdict(list)
    for flag in Flag.objects.filter(recording__in=queryset).defer("evidence"):
        flags[flag.recording_id].append(flag)
    made = list(
        Decision.objects.filter(recording__in=queryset).only("recording", "verdict", "undoes")
    )
    undone = {it.undoes_id for it in made}
    # In order of making, so each recording keeps its latest.
    standing = {it.recording_id: it for it in made if not it.undoes_id and it.pk not in undone}
    statuses = {r.pk: status_of(r, flags[r.pk], standing.get(r.pk)) for r in recordings}

    accepted: dict[int | None, list[Recording]] = defaultdict(list)
    for recording in recordings:
        if statuses[recording.pk] == Status.ACCEPTED:
            accepted[person_of.get(recording.speaker_id)].append(recording)
    credits: dict[int, int] = {}
    for person, takes in accepted.items():
        credits |= credits_of(takes, reading_ms.get(person, 0))
    _store(recordings, statuses, credits)
    return accepted, statuses


def _store(recordings: list[Recording], statuses: dict[int, str], credits: dict[int, int]) -> None:
    # Nearly every recording earns all its voiced time or none, so a few updates cover them all.
    changes: dict[tuple[str, int | F], list[int]] = defaultdict(list)
    for recording in recordings:
        status, credited_ms = statuses[recording.pk], credits.get(recording.pk, 0)
        if (recording.status, recording.credited_ms) != (status, credited_ms):
            is_whole = credited_ms and credited_ms == recording.voiced_ms
            changes[status, F("voiced_ms") if is_whole else credited_ms].append(recording.pk)
            recording.credited_ms = credited_ms
    for (status, earned), pks in changes.items():
        Recording.objects.filter(pk__in=pks).update(status=status, credited_ms=earned)
