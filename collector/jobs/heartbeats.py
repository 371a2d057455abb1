"""Tracks which workers are alive. Their supervisor reports for them, so a busy one still counts."""

from collections import Counter
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from collector.jobs import lanes
from collector.jobs.models import Heartbeat

EVERY_S = 10
LATELY = timedelta(seconds=4 * EVERY_S)


def live_workers() -> dict[str, int]:
    """Count each lane's worker processes that were seen lately, on all machines."""
    lately = Heartbeat.objects.filter(_near(timezone.now()))
    counts = Counter(lately.values_list("lane", flat=True))
    return {lane: counts[lane] for lane in lanes.NAMES}


def report(lane_of: dict[str, str]) -> None:
    """Record these workers as alive, and delete the heartbeats of any that fell silent."""
    now = timezone.now()
    Heartbeat.objects.bulk_create(
        [Heartbeat(worker=worker, lane=lane, seen_at=now) for worker, lane in lane_of.items()],
        update_conflicts=True,
        update_fields=["seen_at"],
        unique_fields=["worker"],
    )
    Heartbeat.objects.exclude(_near(now)).delete()


def forget(worker: str) -> None:
    Heartbeat.objects.filter(worker=worker).delete()


def _near(now: datetime) -> Q:
    # Bounded above, or a dead worker would count for as long as the clock has been put back.
    return Q(seen_at__gt=now - LATELY, seen_at__lt=now + LATELY)
