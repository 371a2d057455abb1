"""What a volunteer may know of a team: names, progress, and what each speaker should do next."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from collector.campaigns.models import Consent, Speaker, Team
from collector.recordings import stuck
from collector.recordings.models import Flag, Recording

Status = Recording.Status
NO_SPEECH = ["unreadable", "too_short", "mostly_silent"]
# Someone who withdrew is listed only for a fee that stands.
LISTED = Q(merged_into=None) & (Q(withdrawn_at=None) | Q(kept_ms__gt=0) | Q(credited_ms__gt=0))


@dataclass(frozen=True)
class Member:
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
    """Adds `joined` and `qualified`. Merged speakers count once, in the survivor's team."""
    people = Speaker.objects.filter(LISTED, team=OuterRef("pk")).values("team")
    joined, qualified = (
        Coalesce(Subquery(counted.annotate(number=Count("pk")).values("number")), 0)
        for counted in (people, people.filter(Q(qualified_at__isnull=False) | Q(kept_ms__gt=0)))
    )
    return teams.select_related("terms").annotate(joined=joined, qualified=qualified)


def members_of(team: Team, link: str) -> list[Member]:
    """Those whom a reminder can help come first, and the qualified last."""
    people = Speaker.objects.filter(LISTED, team=team)
    speakers = Speaker.objects.filter(Q(pk__in=people) | Q(merged_into__in=people))
    takes = _takes_by_person(speakers)
    agreed = Consent.objects.filter(speaker__in=people, version=team.campaign.current_consent())
    consenting = set(agreed.values_list("speaker", flat=True))

    members = []
    for person in people.select_related("terms").defer("answers").order_by("name", "pk"):
        own, name = takes[person.pk], person.name or person.pseudonym
        if person.kept_ms:  # The fee stands, and what they erased is not the volunteer's business.
            person.credited_ms, person.qualified_at = person.kept_ms, person.joined_at
        state = stuck.state_of(person, own, person.pk in consenting, team.campaign.is_open)
        reason, advice = stuck.in_words(state, person, own)
        reminder = advice and f"Hello {name}! {team.campaign.name}: {advice} {link}"
        required_s = person.terms.required_s
        members.append(
            Member(name, person.credited_ms, required_s, own.last_at, state, reason, reminder)
        )
    return sorted(members, key=lambda member: (member.state == "qualified", not member.reminder))


def _takes_by_person(speakers: QuerySet[Speaker]) -> dict[int, stuck.Takes]:
    silent = Exists(Flag.objects.filter(recording=OuterRef("pk"), name__in=NO_SPEECH))
    held, rejected = Q(status=Status.HELD), Q(status=Status.REJECTED)
    totals = (
        Recording.objects.filter(speaker__in=speakers)
        .values(person=Coalesce("speaker__merged_into", "speaker"))
        .annotate(
            made=Count("pk"),
            pending=Count("pk", filter=Q(status=Status.PENDING)),
            held=Count("pk", filter=held),
            held_ms=Sum("voiced_ms", filter=held, default=0),
            rejected=Count("pk", filter=rejected),
            silent=Count("pk", filter=(held | rejected) & Q(silent)),
            last_at=Max("received_at"),
        )
    )
    rows: list[dict[str, Any]] = [dict(row) for row in totals]
    return defaultdict(stuck.Takes, {row.pop("person"): stuck.Takes(**row) for row in rows})
