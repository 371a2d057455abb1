"""Measures how often each reviewer and a second listener gave the same verdict."""

from dataclasses import dataclass

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from accounts.models import User
from collector.campaigns.models import Campaign
from collector.recordings import decisions
from collector.review import objections
from collector.review.models import SecondOpinion
from collector.review.reviewer import unindexed_campaign_filter

SAME_VERDICT = Q(verdict=F("decision__verdict"))


@dataclass
class Agreement:
    """One reviewer's counts of decisions, and of comparisons with another listener."""

    user: User
    decided: int = 0
    rejected: int = 0
    compared: int = 0
    agreed: int = 0

    @property
    def percent(self) -> int | None:
        return round(100 * self.agreed / self.compared) if self.compared else None


def per_reviewer(campaign: Campaign) -> list[Agreement]:
    """Return each reviewer's agreement, the lowest first. A comparison counts for both people."""
    made = decisions.not_undone().filter(unindexed_campaign_filter("recording__campaign", campaign))
    rejections = Count("pk", filter=Q(verdict="reject"))
    tallies = list(
        made.values_list("user").annotate(decided=Count("pk"), rejected=rejections).order_by()
    )
    compared = _opinions(campaign).filter(decision__undone_by=None)
    by_pair = compared.values_list("user", "decision__user")
    pairs = list(by_pair.annotate(times=Count("pk"), agreed=Count("pk", filter=SAME_VERDICT)))
    people = {row[0] for row in tallies} | {pk for row in pairs for pk in row[:2]}
    rows = {user.pk: Agreement(user) for user in User.objects.filter(pk__in=people)}
    for pk, decided, rejected in tallies:
        rows[pk].decided, rows[pk].rejected = decided, rejected
    for second, first, times, agreed in pairs:
        for pk in (first, second):
            rows[pk].compared += times
            rows[pk].agreed += agreed
    return sorted(rows.values(), key=lambda row: (not row.compared, row.percent, str(row.user)))


def disagreements(campaign: Campaign) -> QuerySet[SecondOpinion]:
    """Return the second opinions that differ from a decision that still stands, or still object.

    Each stays until the recording is decided again, either way.
    """
    stands = Q(Exists(decisions.standing().filter(pk=OuterRef("decision"))))
    objects = Q(Exists(objections.recordings().filter(pk=OuterRef("decision"))))
    people = ("user", "decision__user", "decision__recording__speaker")
    open_ones = _opinions(campaign).filter((stands & ~SAME_VERDICT) | (~stands & objects))
    return open_ones.select_related(*people).order_by("pk")


def _opinions(campaign: Campaign) -> QuerySet[SecondOpinion]:
    return SecondOpinion.objects.filter(
        unindexed_campaign_filter("decision__recording__campaign", campaign)
    )
