"""Works out whether the budget and the quotas have room for one more speaker."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from django.db.models import Count, Q, QuerySet
from django.db.models.fields.json import KeyTextTransform
from django.utils import timezone

from collector.campaigns.models import Campaign, Speaker, Team, Terms

# Someone who has not qualified gives up their place after this long without a take.
PLACE_HELD_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Quota:
    """A limit of `speakers` who give one answer, with the places taken and qualified so far."""

    key: str
    value: str
    speakers: int
    taken: int
    qualified: int


def place_holders(campaign: Campaign) -> QuerySet[Speaker]:
    """Return the recruited people who have earned their pay or were active lately."""
    since = timezone.now() - PLACE_HELD_FOR
    lately = Q(joined_at__gte=since) | Q(last_take_at__gte=since)
    earned = Q(qualified_at__isnull=False) | Q(kept_ms__gt=0)
    recruited = campaign.speakers.filter(merged_into=None, imported_as=None)
    return recruited.filter((lately & Q(withdrawn_at=None)) | earned)


def committed_budget(campaign: Campaign) -> Decimal:
    """Return the most that the campaign could owe if everyone with a place finished."""
    terms = campaign.terms.in_bulk()
    groups = place_holders(campaign).values_list("terms", "team__terms")
    total = Decimal(0)
    for own, teams, speakers in groups.annotate(Count("pk")):
        fee = terms[teams].volunteer_fee if teams else 0
        total += speakers * (_most_pay(terms[own]) + fee)
    for teams, count in campaign.teams.values_list("terms").annotate(Count("pk")):
        total += count * terms[teams].team_bonus
    return total


def budget_is_exhausted(campaign: Campaign, team: Team | None = None) -> bool:
    """Return whether one more speaker, in this team, could take the campaign over its budget."""
    if not campaign.budget:
        return False
    cost = _most_pay(campaign.current_terms()) + (team.terms.volunteer_fee if team else 0)
    return cost > 0 and committed_budget(campaign) + cost > campaign.budget


def quotas(campaign: Campaign, only: dict[str, str] | None = None) -> list[Quota]:
    """Return every quota, or `only` those that someone with these answers would fall under."""
    wanted = [q for q in campaign.quotas if only is None or only.get(q["key"]) == q["value"]]
    found = []
    for key in dict.fromkeys(quota["key"] for quota in wanted):
        field = "gender" if key == "gender" else KeyTextTransform(key, "answers")
        people = place_holders(campaign).filter(withdrawn_at=None)
        groups = people.values_list(field).annotate(Count("pk"), Count("qualified_at"))
        counts = {str(value): (taken, qualified) for value, taken, qualified in groups}
        for quota in (each for each in wanted if each["key"] == key):
            found.append(
                Quota(key, quota["value"], quota["speakers"], *counts.get(quota["value"], (0, 0)))
            )
    return found


def _most_pay(terms: Terms) -> Decimal:
    return terms.qualifying_pay + (terms.extra_pay_cap if terms.extra_minute_pay else 0)
