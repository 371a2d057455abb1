"""Derives status and credit from measurements, flags and decisions.

No other module writes them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from collector.campaigns.models import Speaker, Terms
from collector.campaigns.pay_rates import best_terms
from collector.core import sql
from collector.recordings import kept_credit, speaker_flags
from collector.recordings.models import Decision, Recording
from qc.rules import qualifies

Status = Recording.Status
DERIVED = (
    "credited_ms",
    "heard_ms",
    "qualified_at",
    "kept_ms",
    "kept_sure_ms",
    "terms_id",
    "own_terms_id",
)
SET_DERIVED = f"UPDATE campaigns_speaker SET {' = %s, '.join(DERIVED)} = %s WHERE id = %s"
# These speakers and all who are merged with them, each with the terms that they joined under.
MEMBERS = f"""
    WITH people AS (
        SELECT coalesce(merged_into_id, id) AS id FROM campaigns_speaker WHERE id IN ({{}})
    )
    SELECT s.id, merged_into_id, {", ".join(DERIVED)}, own.required_s, own.reading_s,
        EXISTS (SELECT 1 FROM recordings_keptcredit WHERE speaker_id = s.id) AS has_erased
    FROM campaigns_speaker AS s
    JOIN campaigns_terms AS own ON own.id = coalesce(own_terms_id, terms_id)
    WHERE s.id IN (
        SELECT id FROM people
        UNION SELECT m.id FROM people JOIN campaigns_speaker AS m ON m.merged_into_id = people.id
    )
    ORDER BY s.id
"""
# The fields of `Take`. The latest decision stands, of those that are no undo and were not undone.
TAKES = """
    SELECT r.id, speaker_id, stimulus_id, source_id, is_read, heard, checked_at IS NOT NULL,
        voiced_ms, status, credited_ms, coalesce(standing.id, 0), standing.verdict,
        (SELECT max(after_decision) FROM recordings_flag WHERE recording_id = r.id AND holds)
    FROM recordings_recording AS r
    LEFT JOIN recordings_decision AS standing ON standing.id = (
        SELECT max(id) FROM recordings_decision AS d
        WHERE recording_id = r.id AND coalesce(undoes_id, 0) = 0
            AND NOT EXISTS (SELECT 1 FROM recordings_decision WHERE undoes_id = d.id)
    )
    WHERE r.{} IN ({})
"""


@dataclass
class Take:
    """What a recording's status and credit follow from, and what they are now."""

    pk: int  # Also its place in the order of arrival.
    speaker: int
    stimulus: int | None
    source: int | None
    is_read: bool
    heard: bool
    is_checked: bool
    voiced_ms: int | None
    status: str
    credited_ms: int
    decision: int  # The id of the standing one, or 0.
    verdict: str | None
    held_after: int | None  # The latest `after_decision` of the flags that hold it.


def settle(changed: Iterable[Recording]) -> None:
    """Bring the status and credit of these recordings, and of their speakers, up to date.

    Call it in a transaction, with their locks held.
    """
    earners = {r.pk: None if r.source_id else r.speaker_id for r in changed}
    # These earn nothing, so their speakers' other recordings need not be read.
    if unpaid := [pk for pk, speaker in earners.items() if not speaker]:
        _store(_load("id", unpaid), {})
    if paid := set(filter(None, earners.values())):
        _settle_people(paid)


def settle_speaker(speaker: Speaker) -> None:
    """Settle every recording of the person who this speaker is."""
    _settle_people({speaker.pk})


def _status_of(take: Take) -> str:
    """Return the status that follows from a recording's check, flags and standing decision."""
    if take.verdict == Decision.Verdict.REJECT:
        return Status.REJECTED
    if not take.is_checked:
        return Status.PENDING
    if take.voiced_ms is None:  # Checked, and no usable audio was found.
        return Status.REJECTED
    is_held = take.held_after is not None and take.held_after >= take.decision
    return Status.HELD if is_held else Status.ACCEPTED


def _credits_of(accepted: Sequence[Take], reading_ms: int) -> dict[int, int]:
    """Return the credited milliseconds, by id, of one person's accepted recordings.

    Each stimulus earns once, on its longest-voiced take. Sentences earn in the order of their
    arrival, until they come to `reading_ms`.
    """
    best: dict[int, Take] = {}
    for take in sorted(accepted, key=lambda it: (-(it.voiced_ms or 0), it.pk)):
        if take.source is None:  # Imported audio earns nothing.
            best.setdefault(take.stimulus or -take.pk, take)
    credits = {}
    for take in sorted(best.values(), key=lambda it: it.pk):
        earned = take.voiced_ms or 0
        if take.is_read:
            earned = min(earned, reading_ms)
            reading_ms -= earned
        credits[take.pk] = earned
    return credits


def _settle_people(speakers: Collection[int]) -> None:
    """Update the recordings, credit, terms, qualification and flags of whoever these are."""
    members = list(Speaker.objects.raw(MEMBERS.format(sql.marks(speakers)), list(speakers)))
    person_of = {member.pk: member.person_id for member in members}
    groups: dict[int, list[Any]] = defaultdict(list)
    for member in members:
        groups[member.person_id].append(member)
    takes = _load("speaker_id", person_of)
    accepted: dict[int, list[Take]] = defaultdict(list)
    for take in takes:
        if _status_of(take) == Status.ACCEPTED:
            accepted[person_of[take.speaker]].append(take)
    credits: dict[int, int] = {}
    for person, group in groups.items():
        # Merged speakers get the most that any of them was promised.
        credits |= _credits_of(accepted[person], max(it.reading_s for it in group) * 1000)
    _store(takes, credits)
    floors = {}
    if any(it.has_erased for group in groups.values() for it in group):
        floors = kept_credit.by_person(person_of, {take.pk: take.status for take in takes})
    moved = []
    for member in members:
        floor = floors.get(member.pk, kept_credit.Kept())
        values = _derived(member, groups.get(member.pk, []), accepted[member.pk], floor)
        if values != tuple(getattr(member, field) for field in DERIVED):
            moved.append((*values, member.pk))
    sql.change_each(SET_DERIVED, moved)
    speaker_flags.update_flags(person_of)


def _derived(
    member: Any, group: list[Speaker], takes: list[Take], floor: kept_credit.Kept
) -> tuple[Any, ...]:
    """Return `DERIVED` for a row of `MEMBERS`. Only a survivor has a group, takes and a floor."""
    credited_ms = sum(take.credited_ms for take in takes)
    heard_ms = sum(take.credited_ms for take in takes if take.heard)
    terms = own = member.own_terms_id or member.terms_id
    required_s = member.required_s
    if len(group) > 1:  # A merge must not cost what either had earned.
        ids = [own, *(it.own_terms_id or it.terms_id for it in group)]
        known = Terms.objects.in_bulk(ids)
        best = best_terms([known[pk] for pk in ids], max(credited_ms, floor.ms))
        terms, required_s = best.pk, best.required_s
    qualified = qualifies(credited_ms / 1000, required_s)
    qualified_at = (member.qualified_at or timezone.now()) if qualified else None
    if floor.ms <= credited_ms or not qualifies(floor.ms / 1000, required_s):
        floor = kept_credit.Kept()
    return (credited_ms, heard_ms, qualified_at, *floor, terms, None if terms == own else own)


def _load(column: str, ids: Collection[int]) -> list[Take]:
    return [Take(*row) for row in sql.rows(TAKES.format(column, sql.marks(ids)), *ids)]


def _store(takes: list[Take], credits: dict[int, int]) -> None:
    """Give these takes, and their rows, their statuses and credits."""
    # Nearly every recording earns all its voiced time or none, so a few updates cover them all.
    changes: dict[tuple[str, int | None], list[int]] = defaultdict(list)
    for take in takes:
        status, credited_ms = _status_of(take), credits.get(take.pk, 0)
        if (take.status, take.credited_ms) != (status, credited_ms):
            changes[status, None if credited_ms == take.voiced_ms else credited_ms].append(take.pk)
            take.status, take.credited_ms = status, credited_ms
    for (status, earned), pks in changes.items():
        sql.change(
            "UPDATE recordings_recording SET status = %s, credited_ms = coalesce(%s, voiced_ms) "
            f"WHERE id IN ({sql.marks(pks)})",
            status,
            earned,
            *pks,
        )
