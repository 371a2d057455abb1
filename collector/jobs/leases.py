"""A worker owns a job only while its lease stands. Every step is one conditional UPDATE."""

import os
import socket
import time
import uuid
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Case, F, QuerySet, Value, When
from django.utils import timezone

from collector.jobs import queue
from collector.jobs.models import Job
from collector.refusals import Outage

# A model's one step can take far longer than anything in the fast lane.
DEEP_LEASES = 10


class LeaseLost(Exception):
    """The job was given to another worker, or deleted with its subject."""


def worker_name(pid: int) -> str:
    return f"{socket.gethostname()[:80]}:{pid}"


def _in(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)


def _lease_end() -> Case:
    deep = When(lane="deep", then=Value(_in(settings.JOB_LEASE_S * DEEP_LEASES)))
    return Case(deep, default=Value(_in(settings.JOB_LEASE_S)))


class Lease:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._extended_at = time.monotonic()

    def extend(self, *_progress: object) -> None:
        """Cheap enough to pass as a progress callback."""
        if time.monotonic() - self._extended_at > settings.JOB_LEASE_S / 3:
            self._extended_at = time.monotonic()
            if not self._held().update(due_at=_lease_end()):
                raise LeaseLost

    def finish(self) -> None:
        """Call this in the transaction that stores the results: both commit, or neither."""
        if not self._release(state=Job.State.DONE, error=""):
            raise LeaseLost

    def abandon(self) -> None:
        """The subject is gone, so there is nothing to do."""
        self._release(state=Job.State.DONE)

    def fail(self, error: str) -> None:
        spent = self.job.attempts >= settings.JOB_MAX_ATTEMPTS
        state = Job.State.FAILED if spent else Job.State.WAITING
        self._release(state=state, error=error, due_at=_in(2**self.job.attempts))

    def wait_out(self, outage: Outage) -> None:
        self._release(
            state=Job.State.WAITING,
            error=str(outage),
            attempts=F("attempts") - 1,
            due_at=_in(outage.retry_after_s),
        )

    def _held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, lease=self.job.lease)

    def _release(self, **changes: Any) -> int:
        return self._held().update(lease=None, sent_at=None, **changes)


def claim(job_id: int) -> Lease | None:
    # The attempt counts from here, so a file that kills its worker cannot loop for ever.
    token = uuid.uuid4()
    claimed = (
        queue.due()
        .filter(pk=job_id)
        .update(
            state=Job.State.RUNNING,
            lease=token,
            worker=worker_name(os.getpid()),
            attempts=F("attempts") + 1,
            due_at=_lease_end(),
        )
    )
    job = Job.objects.filter(pk=job_id, lease=token).first() if claimed else None
    return Lease(job) if job else None


def claim_batch(first: Lease, size: int) -> list[Lease]:
    """Adds jobs of the same kind. One that has had trouble runs alone, and so spoils no others."""
    if first.job.error:
        return [first]
    others = queue.due().filter(lane=first.job.lane, kind=first.job.kind, error="")
    claimed = map(claim, list(others.values_list("pk", flat=True)[: size - 1]))
    return [first, *filter(None, claimed)]
