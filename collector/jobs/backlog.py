"""Counts each lane's unfinished jobs, for the doctor and the metrics. It reads no finished job."""

from dataclasses import dataclass

from django.db.models import Count, Min, Q
from django.utils import timezone

from collector.jobs.models import Job


@dataclass(frozen=True)
class Backlog:
    """One lane's unfinished jobs, and how long the oldest that is due has waited."""

    due: int = 0
    running: int = 0
    failed: int = 0
    retrying: int = 0
    oldest_s: float = 0


def backlogs() -> dict[str, Backlog]:
    """Return the backlog of every lane."""
    now, state = timezone.now(), Job.State
    waiting = Q(state=state.WAITING)
    due = waiting & Q(due_at__lte=now)
    unfinished = Job.objects.filter(state__in=[state.WAITING, state.RUNNING, state.FAILED])
    rows = unfinished.values_list("lane").annotate(
        due=Count("pk", filter=due),
        running=Count("pk", filter=Q(state=state.RUNNING)),
        failed=Count("pk", filter=Q(state=state.FAILED)),
        retrying=Count("pk", filter=waiting & ~Q(error="")),
        oldest=Min("due_at", filter=due),
    )
    found = dict.fromkeys(Job.LANES, Backlog())
    for lane, ready, running, failed, retrying, oldest in rows:
        age_s = (now - (oldest or now)).total_seconds()
        found[lane] = Backlog(ready, running, failed, retrying, age_s)
    return found
