"""Finds what waits for a coordinator, for the campaign's home page."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone

from collector.campaigns import invitations
from collector.campaigns.capacity import Budget
from collector.campaigns.configuration import steps_before_opening
from collector.campaigns.models import HAS_QUALIFIED, Campaign, Role
from collector.checks.scheduling import stuck_fast_checks
from collector.payouts.detail_formats import banks_take
from collector.payouts.models import Details, Payment
from collector.recordings.models import Recording
from collector.releases.models import AccessRequest
from collector.transcripts import access

MOST_NAMED = 5
HELD_TOO_LONG = timedelta(days=2)
UNCHECKED_TOO_LONG = timedelta(minutes=5)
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
class Waiting:
    """How many of each thing wait for a person or a worker."""

    held: int
    held_for_days: int
    unchecked: int
    ran_out: int
    reported: int
    to_check: int  # Transcripts that wait for a second person.
    to_hand_out: int  # Those that were skipped or taken back.
    unready: list[str]  # What stops the speakers of some language in an open campaign.
    requests: list[tuple[int, int]]  # A release's number, and its undecided requests for access.


def waiting(campaign: Campaign) -> Waiting:
    now, takes, transcripts = timezone.now(), campaign.recordings, access.current(campaign)
    held, pending = (takes.filter(status=status) for status in ("held", "pending"))
    people = campaign.speakers.filter(merged_into=None, withdrawn_at=None, qualified_at=None)
    asked = AccessRequest.objects.filter(release__campaign=campaign, state=AccessRequest.State.OPEN)
    return Waiting(
        held=held.count(),
        held_for_days=held.filter(source=None, received_at__lt=now - HELD_TOO_LONG).count(),
        unchecked=pending.filter(source=None, received_at__lt=now - UNCHECKED_TOO_LONG).count(),
        ran_out=people.filter(ran_out_at__isnull=False).count(),
        reported=campaign.pool.filter(reported__gt=0, retired=False).count(),
        to_check=transcripts.filter(state=access.State.SUBMITTED).count(),
        to_hand_out=transcripts.filter(state__in=access.IN_HAND, transcriber=None).count(),
        unready=steps_before_opening(campaign) if campaign.is_open else [],
        requests=list(
            asked.values_list("release__number").annotate(Count("pk")).order_by("release__number")
        ),
    )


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
    return list(unproven.select_related(*Details.PAYEES).order_by("pk"))
