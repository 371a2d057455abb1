"""Says who holds a place in a campaign, which the budget and the quotas both count."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from collector.campaigns.models import HAS_QUALIFIED, Campaign, Speaker

# Someone who has not qualified gives up their place after this long without a take.
PLACE_HELD_FOR = timedelta(days=7)
# As after "Pause and reject all". Resuming them, or accepting a take, gives the place back.
SHUT_OUT = Q(paused_at__isnull=False, credited_ms=0)
RECRUITED = Q(merged_into=None, imported_as=None)


def has_place(campaign: Campaign) -> Q:
    """Return a filter for those who have earned their pay, or were active lately and may."""
    since = timezone.now() - PLACE_HELD_FOR
    lately = Q(joined_at__gte=since) | Q(last_take_at__gte=since)
    merged = campaign.speakers.filter(lately, merged_into__isnull=False)
    active = (lately | Q(pk__in=merged.values("merged_into"))) & Q(withdrawn_at=None) & ~SHUT_OUT
    return HAS_QUALIFIED | active


def place_holders(campaign: Campaign) -> QuerySet[Speaker]:
    return campaign.speakers.filter(RECRUITED, has_place(campaign))
