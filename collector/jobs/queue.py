"""Adds jobs, and tells Celery about them where there is a broker."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from collector.core import sql
from collector.core.columns import Columns
from collector.jobs import broker
from collector.jobs.models import Job
from collector.jobs.registry import HANDLERS

DUE = Columns(Job, "jobs_job", "due_at")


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
    """Add jobs, in place of any of this kind that the subjects have. `lane` overrides the kind's.

    Whoever is running one of those loses their lease, and stores nothing.
    """
    lane, now = lane or HANDLERS[kind].lane, timezone.now()
    # Redis keeps no order but arrival, so the sweep sends those that give way, a few at a time.
    sent_at = None if gives_way else now
    fresh = {"lane": lane, "gives_way": gives_way, "state": Job.State.WAITING.value, "attempts": 0}
    fresh |= {"due_at": now, "scheduled_at": now, "sent_at": sent_at}
    fresh |= {"lease": None, "worker": "", "error": ""}
    added = sql.insert(
        f"jobs_job (kind, subject, version, {', '.join(fresh)})",
        [(kind, pk, 1, *fresh.values()) for pk in subjects],
        "ON CONFLICT (kind, subject, version) DO UPDATE SET "
        f"{', '.join(f'{it} = excluded.{it}' for it in fresh)} RETURNING id",
    )
    jobs = [Job(pk=pk, lane=lane) for (pk,) in added]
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


def first_due(lane: str) -> int | None:
    """Return the id of a lane's first job among `due`."""
    first = sql.rows(
        "SELECT id FROM jobs_job WHERE state = 'waiting' AND lane = %s AND due_at <= %s "
        "ORDER BY gives_way, due_at LIMIT 1",
        lane,
        timezone.now(),
    )
    return first[0][0] if first else None


def delay_s(lane: str) -> float:
    """Return how long the lane's oldest job has been due, or 0 if none is."""
    oldest = f"SELECT {DUE} FROM jobs_job WHERE state = 'waiting' AND lane = %s ORDER BY due_at"
    for row in sql.rows(f"{oldest} LIMIT 1", lane):
        return max((timezone.now() - DUE.first(row).due_at).total_seconds(), 0)
    return 0


def retry(jobs: QuerySet[Job]) -> int:
    """Give stuck jobs a fresh set of attempts, starting now."""
    return jobs.filter(state__in=[Job.State.FAILED, Job.State.WAITING]).update(
        state=Job.State.WAITING, attempts=0, sent_at=None, **due_in(0)
    )
