"""Works out whether the budget has room, and keeps changes within it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import Count, QuerySet, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from collector.campaigns import consent, quotas
from collector.campaigns.models import Campaign, Speaker, Team, Terms
from collector.campaigns.places import PLACE_HELD_FOR, place_holders
from collector.core.refusals import NotAllowed


class Budget:
    """What a campaign's budget has room for, at one moment."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign

    @cached_property
    def committed(self) -> Decimal:
        return committed_budget(self.campaign)

    @property
    def passed_by(self) -> Decimal:
        return max(self.committed - self.campaign.budget, Decimal(0))

    def fits(self, cost: Decimal) -> bool:
        return not (self.campaign.budget and cost) or self.committed + cost <= self.campaign.budget

    def is_exhausted(self, team: Team | None = None) -> bool:
        """Return whether one more speaker, in this team, could take the campaign over its budget.

        Where everyone needs a team and none is given, it asks about the one with the lowest fee.
        """
        if not self.campaign.budget:
            return False
        fee = _fee(team)
        if team is None and self.campaign.invite_only:
            fee = min(self._fees(), default=fee)
        return not self.fits(_most_pay(self.campaign.current_terms()) + fee)

    def full_teams(self) -> int:
        """Count the volunteers for whose next speaker there is no room."""
        if not self.campaign.budget:
            return 0
        pay = _most_pay(self.campaign.current_terms())
        return sum(not self.fits(pay + fee) for fee in self._fees())

    def fits_a_team(self) -> bool:
        """Return whether there is room for one more volunteer's bonus."""
        return self.fits(self.campaign.current_terms().team_bonus)

    def _fees(self) -> Iterable[Decimal]:
        recruiting = self.campaign.teams.filter(volunteer_removed=False)
        return recruiting.values_list("terms__volunteer_fee", flat=True)


def committed_budget(campaign: Campaign) -> Decimal:
    """Return the most that the campaign could pay in all, if everyone with a place finished.

    Money that has gone out stays counted, even if its payee has lost their place since.
    """
    holders = place_holders(campaign)
    return (
        _for_speakers(campaign, holders) + _for_volunteers(campaign, holders) + for_staff(campaign)
    )


def for_staff(campaign: Campaign) -> Decimal:
    """Return what staff have earned, with the transcripts that only wait to be verified."""
    tallies = apps.get_model("payouts", "Tally").objects.filter(staff__campaign=campaign)
    done = dict(
        tallies.filter(state__in=["earned", "submitted"])
        .values_list("staff")
        .annotate(Sum("hundredths"))
    )
    if not any(done.values()):
        return Decimal(0)
    payments = _payments(campaign).filter(staff__in=done)
    paid = dict(payments.values_list("staff").annotate(Sum("hundredths")))
    return Decimal(sum(max(sum_, paid.get(pk, 0)) for pk, sum_ in done.items())) / 100


def budget_is_exhausted(campaign: Campaign, team: Team | None = None) -> bool:
    return Budget(campaign).is_exhausted(team)


def closed_languages(campaign: Campaign) -> set[str]:
    """Return the languages that no newcomer can join in: full ones, and any with no consent."""
    return quotas.full_languages(campaign) | {it.code for it in consent.unwritten(campaign)}


def has_room(campaign: Campaign, closed: set[str]) -> bool:
    """Return whether the budget has room for a newcomer, and a language is not `closed`."""
    if closed and not campaign.languages.exclude(code__in=closed).exists():
        return False
    return not budget_is_exhausted(campaign)


@contextmanager
def within_budget(campaign: Campaign, refusal: str = "") -> Iterator[None]:
    """Lock the campaign, and undo and refuse a change that adds a cost for which there is no room.

    A change that adds nothing goes through even where the budget is already passed.
    """
    with transaction.atomic():
        campaign.lock()
        campaign.refresh_from_db(fields=["budget"])
        most = campaign.budget and max(campaign.budget, committed_budget(campaign))
        yield
        if most and (needed := committed_budget(campaign)) > most:
            advice = f"That needs a budget of {campaign.currency} {needed:,.2f}. Raise it first."
            raise NotAllowed("over_budget", refusal or advice)


def require_place(speaker: Speaker) -> None:
    """Refuse someone who never recorded, if their place has lapsed and gone to another.

    Someone who has sent a take may always finish, or they would have spoken for nothing.
    """
    if speaker.last_take_at or speaker.joined_at >= timezone.now() - PLACE_HELD_FOR:
        return
    campaign, person = speaker.campaign, speaker.merged_into or speaker
    has_spoken = speaker.same_person().exclude(last_take_at=None).exists()
    if has_spoken or place_holders(campaign).filter(pk=person.pk).exists():
        return
    fits = Budget(campaign).fits(_most_pay(person.terms) + _fee(person.team))
    if not fits or quotas.full_cells(campaign, person):
        raise NotAllowed("full", _("Your place was kept for a week, and there is no room now."))


def _for_speakers(campaign: Campaign, holders: QuerySet[Speaker]) -> Decimal:
    most = {terms.pk: _most_pay(terms) for terms in campaign.terms.all()}
    counts = holders.values_list("terms").annotate(Count("pk"))
    total = sum((most[terms] * count for terms, count in counts), Decimal(0))
    # One account's payments fit its place, so only the merged and the placeless need adding up.
    placeless = _payments(campaign).filter(speaker__isnull=False).exclude(speaker__in=holders)
    person = Coalesce("speaker__merged_into", "speaker")
    people = placeless.values(person=person).values("person")
    if not people.exists():
        return total
    paid = _payments(campaign).values(person=person).filter(person__in=people)
    held = {
        pk: most[terms] for pk, terms in holders.filter(pk__in=people).values_list("pk", "terms")
    }
    for pk, hundredths in paid.values_list("person").annotate(Sum("hundredths")):
        total += max(Decimal(hundredths) / 100 - held.get(pk, 0), Decimal(0))
    return total


def _for_volunteers(campaign: Campaign, holders: QuerySet[Speaker]) -> Decimal:
    members = Counter(dict(holders.values_list("team").annotate(Count("pk"))))
    kept: Counter[int] = Counter()
    keepers = campaign.kept_fees()
    for pk, team_id in holders.filter(pk__in=keepers).values_list("pk", "team"):
        members[team_id] -= 1
        kept[keepers[pk]] += 1
    payments = _payments(campaign).filter(team__isnull=False)
    paid = dict(payments.values_list("team").annotate(Sum("hundredths")))
    total = Decimal(0)
    for team in campaign.teams.select_related("terms"):
        terms, recruiting = team.terms, not team.volunteer_removed
        fees = kept[team.pk] + (members[team.pk] if recruiting else 0)
        bonus = terms.team_bonus if recruiting or fees >= terms.team_size else 0
        total += max(fees * terms.volunteer_fee + bonus, Decimal(paid.get(team.pk, 0)) / 100)
    return total


def _payments(campaign: Campaign) -> QuerySet[Any]:
    """Return the payments that have gone to the bank and not come back."""
    # By name, since payouts is built on this package.
    payments = apps.get_model("payouts", "Payment").objects
    return payments.filter(campaign=campaign, state__in=["sent", "paid"])


def _fee(team: Team | None) -> Decimal:
    return team.terms.volunteer_fee if team and not team.volunteer_removed else Decimal(0)


def _most_pay(terms: Terms) -> Decimal:
    return terms.qualifying_pay + (terms.extra_pay_cap if terms.extra_minute_pay else 0)
