"""Shows a volunteer their team: names, progress, and what each speaker should do next.

It says why a speaker has not qualified yet. Volunteers read it, so no flag or verdict is named.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from collector.campaigns import consent
from collector.campaigns.models import HAS_QUALIFIED, Speaker, Team
from collector.recordings.models import Flag, Recording
from qc.flags import NO_SPEECH

Status = Recording.Status
QUIET_DAYS = 3
# Someone who withdrew is listed only for a fee that stands.
LISTED = Q(merged_into=None) & (Q(withdrawn_at=None) | Q(kept_ms__gt=0) | Q(credited_ms__gt=0))

# For each state: what the volunteer reads, and what they can send to the speaker.
STATE_MESSAGES = {
    "qualified": ("", ""),
    "unavailable": ("Cannot record for now. The coordinator knows.", ""),
    "in_review": ("Has recorded enough, if the takes waiting for review are accepted.", ""),
    "stopped": ("Can go on if the campaign opens again.", ""),
    "consent": (
        "Must agree to the new consent text before recording more.",
        "the consent text has changed. Please read it, and go on if you agree.",
    ),
    "ran_out": (
        "Ran out of pictures and questions. Can try the skipped ones.",
        "you still need {left}. Please look for new pictures, or try the ones you skipped.",
    ),
    "not_started": (
        "Joined, but has not recorded yet.",
        "thank you for joining. We need {left} from you. You can start here:",
    ),
    "no_speech": (
        "Some takes hold little or no speech.",
        "we could not hear you well. Please hold the phone closer and keep talking.",
    ),
    "not_counted": (
        "Some takes did not count.",
        "some takes did not count. “My recordings” says why. You still need {left}.",
    ),
    "checking": ("Takes still being checked: {pending}.", ""),
    "quiet": ("Has not recorded for {days} days.", "you still need {left}. Go on here:"),
    "some_in_review": (
        "Takes waiting for review: {held}. Can record more meanwhile.",
        "some takes are waiting for review. You can record more meanwhile:",
    ),
    "recording": ("On the way.", "well done so far! You still need {left}. Go on here:"),
}


@dataclass(frozen=True)
class TakeCounts:
    """One person's takes, counted by status."""

    made: int = 0
    pending: int = 0
    held: int = 0
    held_spoken_ms: int = 0
    held_read_ms: int = 0
    credited_read_ms: int = 0
    rejected: int = 0
    silent: int = 0
    last_at: datetime | None = None

    @property
    def days_since(self) -> int:
        return (timezone.now() - self.last_at).days if self.last_at else 0


@dataclass(frozen=True)
class Member:
    """One speaker as their volunteer sees them."""

    name: str
    credited_ms: int
    required_s: int
    last_take_at: datetime | None
    state: str
    reason: str
    reminder: str

    @property
    def credited_s(self) -> float:
        return self.credited_ms / 1000

    @property
    def required_ms(self) -> int:
        return self.required_s * 1000


def with_counts(teams: QuerySet[Team]) -> QuerySet[Team]:
    """Annotate teams with `joined` and `qualified`.

    Merged speakers count once, in the survivor's team.
    """
    people = Speaker.objects.filter(LISTED, team=OuterRef("pk")).values("team")
    joined, qualified = (
        Coalesce(Subquery(counted.annotate(number=Count("pk")).values("number")), 0)
        for counted in (people, people.filter(HAS_QUALIFIED))
    )
    return teams.select_related("terms").annotate(joined=joined, qualified=qualified)


def members_of(team: Team, link: str) -> list[Member]:
    """List a team's speakers: first those whom a reminder can help, and last the qualified."""
    people = Speaker.objects.filter(LISTED, team=team)
    speakers = Speaker.objects.filter(Q(pk__in=people) | Q(merged_into__in=people))
    takes = _takes_by_person(speakers)
    consenting = consent.up_to_date(team.campaign, people)

    members = []
    for person in people.select_related("terms").defer("answers").order_by("name", "pk"):
        own, name = takes[person.pk], person.name or person.pseudonym
        if person.kept_ms:  # The fee stands, and what they erased is not the volunteer's business.
            person.credited_ms, person.qualified_at = person.kept_ms, person.joined_at
        state = _state_of(person, own, person.pk in consenting, team.campaign.is_open)
        reason, advice = _messages_for(state, person, own)
        reminder = advice and f"Hello {name}! {team.campaign.name}: {advice} {link}"
        required_s = person.terms.required_s
        members.append(
            Member(name, person.credited_ms, required_s, own.last_at, state, reason, reminder)
        )
    return sorted(members, key=lambda member: (member.state == "qualified", not member.reminder))


def _takes_by_person(speakers: QuerySet[Speaker]) -> dict[int, TakeCounts]:
    silent = Exists(Flag.objects.filter(recording=OuterRef("pk"), name__in=NO_SPEECH, holds=True))
    held, rejected = Q(status=Status.HELD), Q(status=Status.REJECTED)
    totals = (
        Recording.objects.filter(speaker__in=speakers)
        .values(person=Coalesce("speaker__merged_into", "speaker"))
        .annotate(
            made=Count("pk"),
            pending=Count("pk", filter=Q(status=Status.PENDING)),
            held=Count("pk", filter=held),
            held_spoken_ms=Sum("voiced_ms", filter=held & Q(is_read=False), default=0),
            held_read_ms=Sum("voiced_ms", filter=held & Q(is_read=True), default=0),
            credited_read_ms=Sum("credited_ms", filter=Q(is_read=True), default=0),
            rejected=Count("pk", filter=rejected),
            silent=Count("pk", filter=(held | rejected) & Q(silent)),
            last_at=Max("received_at"),
        )
    )
    rows: list[dict[str, Any]] = [dict(row) for row in totals]
    return defaultdict(TakeCounts, {row.pop("person"): TakeCounts(**row) for row in rows})


def _state_of(person: Speaker, takes: TakeCounts, has_agreed: bool, campaign_is_open: bool) -> str:
    """Return the first state that applies to this person."""
    applies = {
        "qualified": person.qualified_at,
        "unavailable": person.paused_at,
        "in_review": takes.held and _held_credit_ms(person, takes) >= _missing_ms(person),
        "stopped": not campaign_is_open,
        "consent": not has_agreed,
        "ran_out": person.ran_out_at,
        "not_started": not takes.made,
        "no_speech": takes.silent * 3 >= takes.made,
        "not_counted": takes.rejected * 3 >= takes.made,
        "checking": takes.pending,
        "quiet": takes.days_since >= QUIET_DAYS,
        "some_in_review": takes.held,
    }
    return next((state for state, found in applies.items() if found), "recording")


def _messages_for(state: str, person: Speaker, takes: TakeCounts) -> tuple[str, str]:
    """Return what the volunteer reads about this state, and the advice that they can send."""
    minutes = math.ceil(_missing_ms(person) / 60_000)
    left = f"about {minutes} minute{'' if minutes == 1 else 's'} of speech"
    reason, advice = STATE_MESSAGES[state]
    return reason.format(days=takes.days_since, **vars(takes)), advice.format(left=left)


def _held_credit_ms(person: Speaker, takes: TakeCounts) -> int:
    """Return what the held takes would earn. Sentences earn only up to the terms' limit."""
    reading_left_ms = max(person.terms.reading_s * 1000 - takes.credited_read_ms, 0)
    return takes.held_spoken_ms + min(takes.held_read_ms, reading_left_ms)


def _missing_ms(person: Speaker) -> int:
    return person.terms.required_ms - person.credited_ms
