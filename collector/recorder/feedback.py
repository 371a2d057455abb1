"""Tells a speaker how each take stands, and how far they are toward qualifying."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from collector.campaigns.models import Speaker, Terms
from collector.campaigns.roles import speakers_of
from collector.core import sql
from collector.core.columns import Columns
from collector.jobs import queue
from collector.jobs.lanes import FAST
from collector.payouts.money import qualified_message
from collector.recordings.assignment import PERSON, STIMULUS
from collector.recordings.decisions import REASONS
from collector.recordings.models import Decision, Flag, Recording, to_seconds
from qc.flags import ADVICE, HIDDEN_FROM_SPEAKER
from qc.rules import qualifies

REPEAT = _("You spoke about this one twice. Only the longer recording counts.")
READING = _("Thank you for reading. This one does not add to your time.")
LONGEST_WAIT_S = 15

TAKE = Columns(
    Recording,
    "take",
    *("uuid", "campaign", "speaker", "stimulus", "is_read", "device", "received_at"),
    *("duration_ms", "voiced_ms", "status", "credited_ms"),
)
# A row for each flag, or one if there is none.
TAKE_WITH_FLAGS = f"""
    SELECT {TAKE}, flag.name, flag.holds, {STIMULUS} FROM recordings_recording take
    LEFT JOIN stimuli_stimulus stimulus ON stimulus.id = take.stimulus_id
    LEFT JOIN recordings_flag flag ON flag.recording_id = take.id
    WHERE take.uuid = %s ORDER BY flag.id
"""
TERMS = Columns(
    Terms,
    "terms",
    *("required_s", "reading_s", "waits_for_team"),
    *("qualifying_pay", "extra_minute_pay", "extra_pay_cap"),
)
TOTALS_AND_TERMS = f"""
    SELECT totals.*, {TERMS} FROM campaigns_terms terms, (
        SELECT count(*), count(*) FILTER (WHERE status = 'pending'),
            count(*) FILTER (WHERE status = 'held'), count(*) FILTER (WHERE is_read),
            coalesce(sum(duration_ms), 0), coalesce(sum(credited_ms), 0)
        FROM recordings_recording WHERE speaker_id IN ({PERSON})
    ) totals WHERE terms.id = %s
"""


@dataclass(frozen=True)
class Progress:
    """A person's totals, and what happens next once they have qualified."""

    recordings: int
    pending: int
    held: int
    duration_s: float
    credited_s: float
    required_s: int
    qualified: bool
    is_paid: bool
    next_step: str
    wait_s: float


def find_take(speaker: Speaker, user: User, uuid: UUID) -> Recording | None:
    """Return the speaker's take with this id, if the user may see it."""
    return _takes(speaker.pk, user.pk).filter(uuid=uuid).first()


def find_feedback(speaker: Speaker, user: User, uuid: UUID) -> dict[str, Any] | None:
    """Return the feedback on a take of the user's own speaker, if there is one with this id."""
    if not (rows := sql.rows(TAKE_WITH_FLAGS, uuid)):
        return None
    take = TAKE.first(rows[0])
    if take.speaker_id != speaker.pk and not find_take(speaker, user, uuid):
        return None
    if take.stimulus_id:
        take.stimulus = STIMULUS.last(rows[0])
    flags = (row[len(TAKE) : len(TAKE) + 2] for row in rows)
    return feedback_for(take, [Flag(name=name, holds=holds) for name, holds in flags if name])


def all_feedback(speaker: Speaker, user: User) -> list[dict[str, Any]]:
    """Return the feedback on each of the speaker's takes, newest first."""
    takes = _takes(speaker.pk, user.pk).prefetch_related("flags", "decisions").order_by("-pk")
    return [feedback_for(take, take.flags.all()) for take in takes]


def progress_of(speaker: Speaker) -> Progress:
    """Return the progress of a speaker and all who are merged with them."""
    person = speaker.merged_into or speaker
    [row] = sql.rows(TOTALS_AND_TERMS, person.pk, person.pk, person.terms_id)
    takes, pending, held, read, duration_ms, credited_ms = row[: -len(TERMS)]
    terms, credited_s = TERMS.last(row), credited_ms / 1000
    qualified = qualifies(credited_s, terms.required_s)
    currency = speaker.campaign.currency
    return Progress(
        recordings=takes,
        pending=pending,
        held=held,
        duration_s=duration_ms / 1000,
        credited_s=credited_s,
        required_s=terms.required_s,
        qualified=qualified,
        is_paid=terms.is_paid,
        next_step=qualified_message(terms, currency, reads=bool(read)) if qualified else "",
        wait_s=_time_to_wait() if pending else 0,
    )


def feedback_for(recording: Recording, its_flags: Iterable[Flag]) -> dict[str, Any]:
    """Return a take's status, lengths, visible flags and message."""
    flags = {flag.name: flag.holds for flag in its_flags}
    return {
        "id": recording.uuid,
        "stimulus": recording.stimulus,
        "type": recording.device.get("mimeType", ""),
        "status": recording.status,
        "duration_s": to_seconds(recording.duration_ms),
        "voiced_s": to_seconds(recording.voiced_ms),
        "credited_s": to_seconds(recording.credited_ms),
        "flags": [name for name in flags if name not in HIDDEN_FROM_SPEAKER],
        "message": str(_message(recording, flags)),
        "received_at": recording.received_at,
    }


def _time_to_wait() -> float:
    """Return a third of the checks' delay: about three polls a take, however busy they are."""
    return round(min(queue.delay_s(FAST) / 3, LONGEST_WAIT_S), 2)


def _message(recording: Recording, flags: dict[str, bool]) -> object:
    """Return why a take did not count or what to try next time, or an empty string."""
    if recording.status == Recording.Status.REJECTED:
        decisions = list(recording.decisions.all())
        if decisions and decisions[-1].verdict == Decision.Verdict.REJECT:
            return REASONS[decisions[-1].reason]
    if recording.status == Recording.Status.ACCEPTED:
        if recording.voiced_ms and not recording.credited_ms:
            return READING if recording.is_read else REPEAT
        flags = {name: holds for name, holds in flags.items() if not holds}
    return next((_(advice) for name, advice in ADVICE.items() if name in flags), "")


def _takes(speaker: int, user: int) -> QuerySet[Recording]:
    """Return a speaker's takes, with those of this user's speakers who are merged into them."""
    own = speakers_of(user).filter(Q(pk=speaker) | Q(merged_into=speaker))
    return Recording.objects.filter(speaker__in=own).select_related("stimulus")
