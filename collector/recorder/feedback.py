"""Tells a speaker how each take stands, and how far they are toward qualifying."""

from collections import Counter
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from collector.campaigns.models import Speaker, speakers_who_are
from collector.campaigns.roles import speakers_of
from collector.core.prepared import prepared
from collector.payouts.money import qualified_message
from collector.recordings.decisions import REASONS
from collector.recordings.models import Decision, Flag, Recording, to_seconds
from qc.flags import ADVICE, HIDDEN_FROM_SPEAKER
from qc.rules import qualifies

REPEAT = _("You spoke about this one twice. Only the longer recording counts.")
READING = _("Thank you for reading. This one does not add to your time.")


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


def find_take(speaker: Speaker, user: User, uuid: UUID) -> Recording | None:
    """Return the speaker's take with this id, if the user may see it."""
    return next(iter(_take(speaker.pk, user.pk, uuid)), None)


def all_feedback(speaker: Speaker, user: User) -> list[dict[str, Any]]:
    """Return the feedback on each of the speaker's takes, newest first."""
    takes = _takes(speaker.pk, user.pk).prefetch_related("flags", "decisions").order_by("-pk")
    return [_feedback(take, {flag.name: flag.holds for flag in take.flags.all()}) for take in takes]


def feedback_for(recording: Recording) -> dict[str, Any]:
    """Return a take's status, lengths, visible flags and message."""
    return _feedback(recording, dict(_flags(recording.pk)))


def progress_of(speaker: Speaker) -> Progress:
    """Return the progress of a speaker and all who are merged with them."""
    takes = _take_figures(speaker.person_id)
    statuses = Counter(status for status, *_ in takes)
    credited_s = sum(credited_ms for _, _, credited_ms, _ in takes) / 1000
    terms = (speaker.merged_into or speaker).terms
    qualified = qualifies(credited_s, terms.required_s)
    currency, reads = speaker.campaign.currency, any(is_read for *_, is_read in takes)
    return Progress(
        recordings=len(takes),
        pending=statuses[Recording.Status.PENDING],
        held=statuses[Recording.Status.HELD],
        duration_s=sum(duration_ms or 0 for _, duration_ms, *_ in takes) / 1000,
        credited_s=credited_s,
        required_s=terms.required_s,
        qualified=qualified,
        is_paid=terms.is_paid,
        next_step=qualified_message(terms, currency, reads=reads) if qualified else "",
    )


def _feedback(recording: Recording, flags: dict[str, bool]) -> dict[str, Any]:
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


@prepared
def _take(speaker: int, user: int, uuid: UUID) -> QuerySet[Recording]:
    return _takes(speaker, user).filter(uuid=uuid)


@prepared
def _flags(recording: int) -> QuerySet:
    return Flag.objects.filter(recording=recording).values_list("name", "holds")


@prepared
def _take_figures(person: int) -> QuerySet:
    takes = Recording.objects.filter(speaker__in=speakers_who_are(person))
    return takes.values_list("status", "duration_ms", "credited_ms", "is_read")
