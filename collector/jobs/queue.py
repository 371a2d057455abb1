"""Adds jobs, and tells Celery about them where there is a broker."""

import logging
from collections.abc import Iterable

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from collector.jobs.models import Job

log = logging.getLogger(__name__)

# Long jobs have a lane of their own, so that no speaker waits behind an import.
LANES = ("fast", "slow")


def enqueue(kind: str, subject: int, *, version: int = 1, lane: str = "fast") -> Job:
    """Call this inside the transaction that makes the work necessary."""
    job, created = Job.objects.get_or_create(
        kind=kind,
        subject=subject,
        version=version,
        defaults={"lane": lane, "sent_at": timezone.now()},
    )
    if created and settings.REDIS_URL:
        transaction.on_commit(lambda: announce([job]))
    return job


def announce(jobs: Iterable[Job]) -> None:
    from kombu.exceptions import OperationalError

    from collector.celery import app

    try:
        for job in jobs:
            app.send_task("batao.run_job", [job.pk], queue=job.lane)
    except OperationalError:
        log.warning("Redis cannot be reached; jobs wait in the database for the sweep.")


def due() -> QuerySet[Job]:
    waiting = Job.objects.filter(state=Job.State.WAITING, due_at__lte=timezone.now())
    return waiting.order_by("due_at")


def retry(jobs: QuerySet[Job]) -> int:
    """Give stuck jobs a fresh set of attempts, starting now."""
    return jobs.filter(state__in=[Job.State.FAILED, Job.State.WAITING]).update(
        state=Job.State.WAITING, attempts=0, due_at=timezone.now(), sent_at=None
    )
