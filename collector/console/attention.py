"""Finds the stuck takes, budget limits and account names that a campaign's home page points out."""

from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Q

from collector.campaigns import capacity, invitations
from collector.campaigns.models import HAS_QUALIFIED, Campaign, Role
from collector.checks.scheduling import stuck_fast_checks
from collector.payouts.detail_formats import banks_take
from collector.payouts.models import Details, Payment
from collector.recordings.models import Recording

MOST_NAMED = 5
# How a check's error reads when storage answers, but not with the bytes that were sent.
LOST_ORIGINAL = Q(error__contains="originals/") | Q(
    error__icontains="no such file", error__contains="storage"
)


@dataclass(frozen=True)
class StuckChecks:
    """The takes whose originals are missing or damaged, and the checks stuck for other reasons."""

    lost: int
    first_lost: list[Recording]
    others: int
    because: list[str]


@dataclass(frozen=True)
class Budget:
    """How much of the budget is spoken for, and who is turned away for want of more."""

    committed: Decimal
    over: Decimal
    is_full: bool
    full_teams: int
    waiting_volunteers: int


def stuck_checks(campaign: Campaign) -> StuckChecks:
    stuck = stuck_fast_checks(campaign)
    lost = set(stuck.filter(LOST_ORIGINAL).values_list("subject", flat=True))
    named = campaign.recordings.filter(pk__in=sorted(lost)[:MOST_NAMED]).select_related("speaker")
    others = stuck.exclude(LOST_ORIGINAL)
    because = others.values_list("error", flat=True).distinct()[:3]
    return StuckChecks(len(lost), list(named.order_by("pk")), others.count(), list(because))


def budget(campaign: Campaign) -> Budget | None:
    """Return how the budget stands, or None if there is no limit."""
    if not campaign.budget:
        return None
    committed = capacity.committed_budget(campaign)
    invited = invitations.unaccepted(campaign).filter(kind=Role.Kind.VOLUNTEER)
    waiting = sum(map(invitations.is_open, invited))
    return Budget(
        committed=committed,
        over=max(committed - campaign.budget, Decimal(0)),
        is_full=capacity.budget_is_exhausted(campaign),
        full_teams=capacity.full_teams(campaign),
        waiting_volunteers=waiting if waiting and not capacity.has_room_for_team(campaign) else 0,
    )


def doubtful_names(campaign: Campaign) -> list[Details]:
    """Return the details whose holder's name a bank may refuse, unless money has reached them.

    Only earlier versions took such names. Speakers who have not qualified are left out.
    """
    earners = Q(speaker=None) | Q(speaker__in=campaign.speakers.filter(HAS_QUALIFIED))
    rows = Details.objects.filter(earners, campaign=campaign, current=True, failed=False)
    names = rows.values_list("pk", "holder")
    doubtful = [pk for pk, holder in names if not banks_take(holder, campaign.currency)]
    unproven = Details.objects.filter(pk__in=doubtful).exclude(payments__state=Payment.State.PAID)
    return list(unproven.select_related("speaker", "team").order_by("pk"))
