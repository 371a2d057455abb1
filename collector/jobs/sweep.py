"""Picks up whatever a dead worker, an emptied Redis or a clock dropped, and starts daily jobs."""

from datetime import datetime, timedelta

from django.apps import apps
from django.conf import settings
from django.db.models import F, QuerySet, Value
from django.utils import timezone

from collector.jobs import broker, queue
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.jobs.registry import HANDLERS

EVERY_S = 2
RESEND_BATCH = 200
RESEND_AFTER = timedelta(seconds=3)
CLOCKS_DIFFER_BY = timedelta(seconds=5)  # Between machines, with neither being wrong.
State = Job.State


def sweep() -> None:
    """Start the daily jobs, take back expired leases, wake set-aside jobs and resend lost ones."""
    now = timezone.now()
    _start_daily_jobs(now.toordinal())
    _follow_clock_back(now)
    # Naming every lane lets the index answer, however many jobs are done or waiting.
    overdue = Job.objects.filter(lane__in=Job.LANES, due_at__lte=now)
    if overdue.filter(state__in=[State.RUNNING, State.FAILED]).exists():
        _take_back(overdue, "The worker stopped before it finished.")
        overdue.filter(state=State.FAILED).update(state=State.WAITING)
    if settings.REDIS_URL and overdue.filter(state=State.WAITING).exists():
        for lane in Job.LANES:
            _resend(lane, now)


def take_back_from(worker: str, cause: str) -> None:
    """Fail a dead worker's jobs now, without waiting for their leases to run out."""
    _take_back(Job.objects.filter(worker=worker), cause)


def _follow_clock_back(now: datetime) -> None:
    """Start again, from now, each pause and lease that began at a time which has not yet come."""
    ahead = Job.objects.filter(
        state__in=[State.WAITING, State.RUNNING, State.FAILED],
        lane__in=Job.LANES,
        due_at__gt=now,
        scheduled_at__gt=now + CLOCKS_DIFFER_BY,
    )
    if ahead.exists():
        ahead.update(due_at=Value(now) + (F("due_at") - F("scheduled_at")), scheduled_at=now)


def _resend(lane: str, now: datetime) -> None:
    """Send what Redis lacks of a lane's first jobs.

    Only the first are sent, so that a lane with no worker does not fill Redis.
    """
    head = list(queue.due().filter(lane=lane).values_list("pk", "sent_at")[:RESEND_BATCH])
    if not head or (messages := broker.messages_waiting(lane)) is None:
        return
    unsent = [pk for pk, sent_at in head if sent_at is None]
    old = [pk for pk, sent_at in head if sent_at and abs(now - sent_at) > RESEND_AFTER]
    if missing := unsent + old[: max(0, len(old) - messages)]:
        Job.objects.filter(pk__in=missing, state=State.WAITING).update(sent_at=now)
        broker.announce(Job(pk=pk, lane=lane) for pk in missing)


def _start_daily_jobs(day: int) -> None:
    """Add today's daily jobs. The day is a job's version, so two sweeps start it only once."""
    for kind, handler in HANDLERS.items():
        if not handler.daily_for:
            continue
        runs = Job.objects.filter(kind=kind)
        if runs.filter(version=day).exists():
            continue
        if subjects := list(apps.get_model(handler.daily_for).objects.values_list("pk", flat=True)):
            # Later days too: one that a wrong clock showed must get its jobs when it comes.
            runs.exclude(version=day).exclude(state=Job.State.RUNNING).delete()
            today = (Job(kind=kind, subject=pk, version=day, lane=handler.lane) for pk in subjects)
            Job.objects.bulk_create(today, ignore_conflicts=True)


def _take_back(jobs: QuerySet[Job], cause: str) -> None:
    for job in jobs.filter(state=State.RUNNING):
        Lease(job).fail(cause)
