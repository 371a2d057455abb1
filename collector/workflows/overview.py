"""How a campaign stands, and what needs a coordinator's attention."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count, Q, Sum
from django.utils import timezone

from collector.campaigns.models import Campaign
from collector.checks.waiting import stuck_checks
from collector.recordings.models import Recording

MS_AN_HOUR = 3_600_000
HELD_TOO_LONG = timedelta(days=2)
UNCHECKED_TOO_LONG = timedelta(minutes=5)
Status = Recording.Status


@dataclass(frozen=True)
class Overview:
    hours: float
    hours_this_week: float
    target_met_on: date | None
    speakers: int
    qualified: int
    qualified_this_week: int
    ran_out: int
    reported: int
    held: int
    held_for_days: int
    unchecked: int
    stuck: int
    stuck_because: list[str]


def overview(campaign: Campaign) -> Overview:
    now = timezone.now()
    week_ago = now - timedelta(days=7)
    people = campaign.speakers.filter(
        merged_into=None, withdrawn_at=None, imported_as=None
    ).aggregate(
        credited=Sum("credited_ms", default=0),
        speakers=Count("pk"),
        qualified=Count("qualified_at"),
        qualified_this_week=Count("pk", filter=Q(qualified_at__gte=week_ago)),
        ran_out=Count("ran_out_at", filter=Q(qualified_at=None)),
    )
    takes = campaign.recordings
    recent = takes.filter(status=Status.ACCEPTED, received_at__gte=week_ago)
    this_week = recent.aggregate(ms=Sum("credited_ms", default=0))["ms"] / MS_AN_HOUR
    hours, stuck = people.pop("credited") / MS_AN_HOUR, stuck_checks(campaign)
    return Overview(
        hours=hours,
        hours_this_week=this_week,
        target_met_on=_target_met_on(campaign, hours, this_week),
        reported=campaign.pool.filter(reported__gt=0, retired=False).count(),
        held=takes.filter(status=Status.HELD).count(),
        held_for_days=takes.filter(
            status=Status.HELD, source=None, received_at__lt=now - HELD_TOO_LONG
        ).count(),
        unchecked=takes.filter(
            status=Status.PENDING, source=None, received_at__lt=now - UNCHECKED_TOO_LONG
        ).count(),
        stuck=stuck.count(),
        stuck_because=list(stuck.values_list("error", flat=True).distinct()[:3]),
        **people,
    )


def _target_met_on(campaign: Campaign, hours: float, this_week: float) -> date | None:
    if not this_week or hours >= campaign.target_hours:
        return None
    days_so_far = min(7, max(1, (timezone.now() - campaign.created_at).days))
    days = (campaign.target_hours - hours) / this_week * days_so_far
    return timezone.localdate() + timedelta(days=round(days)) if days < 3650 else None
