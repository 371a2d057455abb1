"""Picks up whatever a dead worker or an emptied Redis dropped."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Case, Q, QuerySet, Value, When
from django.utils import timezone

from collector.jobs import queue
from collector.jobs.leases import worker_name
from collector.jobs.models import Job

EVERY_S = 2
RESEND_BATCH = 200


def sweep() -> None:
    now = timezone.now()
    _take_back(Job.objects.filter(due_at__lt=now))
    if settings.REDIS_URL:
        # Only the head of each lane is sent again, so a long backlog does not flood Redis.
        due = queue.due().values_list("pk", flat=True)
        head = [pk for lane in Job.LANES for pk in due.filter(lane=lane)[:RESEND_BATCH]]
        stale = now - timedelta(seconds=settings.JOB_LEASE_S)
        unheard = list(Job.objects.filter(Q(sent_at=None) | Q(sent_at__lt=stale), pk__in=head))
        Job.objects.filter(pk__in=[job.pk for job in unheard]).update(sent_at=now)
        queue.announce(unheard)


def take_back_from(pid: int) -> None:
    """A worker on this machine is known to be dead, so its leases need not run out first."""
    _take_back(Job.objects.filter(worker=worker_name(pid)))


def _take_back(jobs: QuerySet[Job]) -> None:
    running = jobs.filter(state=Job.State.RUNNING)
    if running.exists():
        spent = When(attempts__gte=settings.JOB_MAX_ATTEMPTS, then=Value(Job.State.FAILED))
        running.update(
            state=Case(spent, default=Value(Job.State.WAITING)),
            lease=None,
            sent_at=None,
            due_at=timezone.now(),
            error="The worker stopped before it finished.",
        )
