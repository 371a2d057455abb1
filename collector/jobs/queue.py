"""Adds jobs, and tells Celery about them where there is a broker."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from collector.jobs import broker
from collector.jobs.models import Job
from collector.jobs.registry import HANDLERS


def enqueue(kind: str, subject: int, *, version: int = 1) -> Job:
    """Add a job, unless it exists. Call this in the transaction that makes the work necessary."""
    job, created = Job.objects.get_or_create(
        kind=kind,
        subject=subject,
        version=version,
        defaults={"lane": HANDLERS[kind].lane, "sent_at": timezone.now()},
    )
    if created and settings.REDIS_URL:
        transaction.on_commit(lambda: broker.announce([job]))
    return job


def enqueue_all(
    kind: str, subjects: Iterable[int], *, lane: str = "", gives_way: bool = False
) -> None:
    """Add jobs for subjects that have none of this kind. `lane` overrides the kind's own."""
    lane = lane or HANDLERS[kind].lane
    # Redis keeps no order but arrival, so the sweep sends those that give way, a few at a time.
    sent_at = None if gives_way else timezone.now()
    jobs = Job.objects.bulk_create(
        Job(kind=kind, subject=pk, lane=lane, sent_at=sent_at, gives_way=gives_way)
        for pk in subjects
    )
    if settings.REDIS_URL and jobs and sent_at:
        transaction.on_commit(lambda: broker.announce(jobs))


def enqueue_next(kind: str, subject: int, *, delay_s: float = 0) -> None:
    """Add one more run of a job, unless one is waiting already.

    The caller must hold a lock that covers `subject`.
    """
    runs = Job.objects.filter(kind=kind, subject=subject)
    states = dict(runs.values_list("version", "state"))
    if Job.State.WAITING not in states.values():
        runs.exclude(state=Job.State.RUNNING).delete()
        # Left unsent, for the sweep to send when it is due.
        runs.create(
            kind=kind,
            subject=subject,
            version=max(states, default=0) + 1,
            lane=HANDLERS[kind].lane,
            **due_in(delay_s),
        )


def due_in(seconds: float) -> dict[str, datetime]:
    """Return the values of the fields that make a job due, or end its lease, after a pause."""
    now = timezone.now()
    return {"scheduled_at": now, "due_at": now + timedelta(seconds=seconds)}


def due() -> QuerySet[Job]:
    """Return the jobs that could start now, in the order in which they should."""
    waiting = Job.objects.filter(state=Job.State.WAITING, due_at__lte=timezone.now())
    return waiting.order_by("gives_way", "due_at")


def retry(jobs: QuerySet[Job]) -> int:
    """Give stuck jobs a fresh set of attempts, starting now."""
    return jobs.filter(state__in=[Job.State.FAILED, Job.State.WAITING]).update(
        state=Job.State.WAITING, attempts=0, sent_at=None, **due_in(0)
    )
