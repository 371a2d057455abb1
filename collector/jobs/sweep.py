"""Picks up whatever a dead worker or an emptied Redis dropped, and starts the daily jobs."""

from datetime import timedelta

from django.apps import apps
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
    _start_daily_jobs(now.toordinal())
    if settings.REDIS_URL:
        # Only the head of each lane is sent again, so a long backlog does not flood Redis.
        due = queue.due().values_list("pk", flat=True)
        head = [pk for lane in Job.LANES for pk in due.filter(lane=lane)[:RESEND_BATCH]]
        stale = now - timedelta(seconds=settings.JOB_LEASE_S)
        unheard = list(Job.objects.filter(Q(sent_at=None) | Q(sent_at__lt=stale), pk__in=head))
        Job.objects.filter(pk__in=[job.pk for job in unheard]).update(sent_at=now)
        queue.announce(unheard)


def _start_daily_jobs(day: int) -> None:
    """The day is a job's version, so two sweeps at once start it only once."""
    for kind, model in settings.JOB_DAILY.items():
        runs = Job.objects.filter(kind=kind)
        if runs.filter(version=day).exists():
            continue
        if subjects := list(apps.get_model(model).objects.values_list("pk", flat=True)):
            runs.filter(version__lt=day).exclude(state=Job.State.RUNNING).delete()
            today = (Job(kind=kind, subject=pk, version=day, lane="slow") for pk in subjects)
            Job.objects.bulk_create(today, ignore_conflicts=True)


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
