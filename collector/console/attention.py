"""Finds the stuck takes, invitations and account names that a campaign's home page points out."""

from dataclasses import dataclass

from django.db.models import Q

from collector.campaigns import invitations
from collector.campaigns.capacity import Budget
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


def stuck_checks(campaign: Campaign) -> StuckChecks:
    stuck = stuck_fast_checks(campaign)
    lost = set(stuck.filter(LOST_ORIGINAL).values_list("subject", flat=True))
    named = campaign.recordings.filter(pk__in=sorted(lost)[:MOST_NAMED]).select_related("speaker")
    others = stuck.exclude(LOST_ORIGINAL)
    because = others.values_list("error", flat=True).distinct()[:3]
    return StuckChecks(len(lost), list(named.order_by("pk")), others.count(), list(because))


def waiting_volunteers(budget: Budget) -> int:
    """Count the open invitations that cannot be accepted, since the bonus does not fit."""
    if budget.fits_a_team():
        return 0
    invited = invitations.unaccepted(budget.campaign).filter(kind=Role.Kind.VOLUNTEER)
    return sum(map(invitations.is_open, invited))


def doubtful_names(campaign: Campaign) -> list[Details]:
    """Return the details whose holder's name a bank may refuse, unless money has reached them.

    Only earlier versions took such names. Speakers who have not qualified are left out.
    """
    earners = Q(speaker=None) | Q(speaker__in=campaign.speakers.filter(HAS_QUALIFIED))
    rows = Details.objects.filter(campaign=campaign, current=True, failed=False)
    names = rows.values_list("pk", "holder")
    doubtful = [pk for pk, holder in names if not banks_take(holder, campaign.currency)]
    if not doubtful:
        return []
    unproven = rows.filter(earners, pk__in=doubtful).exclude(payments__state=Payment.State.PAID)
    return list(unproven.select_related("speaker", "team").order_by("pk"))
