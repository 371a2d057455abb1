"""A worker owns a job only while its lease stands. Every step is one conditional UPDATE."""

import time
import uuid
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from collector.core.refusals import Outage
from collector.jobs import deadline, queue
from collector.jobs.models import Job

# Our own faults can spend a job's attempts too, so one that is set aside is still tried, rarely.
SET_ASIDE_S = (600, 3600, 6 * 3600, 24 * 3600, 7 * 24 * 3600)


class LeaseLost(Exception):
    """The job was given to another worker, or deleted with its subject."""


def _in(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)


def _lease_end() -> datetime:
    return _in(settings.JOB_LEASE_S)


class Lease:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._extended_at = time.monotonic()

    def extend(self, *_progress: object) -> None:
        """Cheap enough to pass as a progress callback."""
        deadline.advanced()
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
        extra_tries = self.job.attempts - settings.JOB_MAX_ATTEMPTS
        if extra_tries < 0:
            state, pause_s = Job.State.WAITING, 2**self.job.attempts
        else:
            state, pause_s = Job.State.FAILED, SET_ASIDE_S[min(extra_tries, len(SET_ASIDE_S) - 1)]
        self._release(state=state, error=error, due_at=_in(pause_s))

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


def claim(job_id: int, worker: str = "") -> Lease | None:
    # The attempt counts from here, so a file that kills its worker cannot loop for ever.
    token = uuid.uuid4()
    claimed = (
        queue.due()
        .filter(pk=job_id)
        .update(
            state=Job.State.RUNNING,
            lease=token,
            worker=worker,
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
    pks = list(others.values_list("pk", flat=True)[: size - 1])
    claimed = (claim(pk, first.job.worker) for pk in pks)
    return [first, *filter(None, claimed)]


def renew_for(workers: list[str]) -> None:
    """These are known to be alive, so a long step with no progress to report costs no lease."""
    ageing = _run_by(workers).filter(due_at__lt=_in(settings.JOB_LEASE_S * 2 / 3))
    if ageing.exists():  # On SQLite, even an update of nothing takes the write lock.
        ageing.update(due_at=_lease_end())


def hand_back(worker: str) -> None:
    """The worker gave up through no fault of its jobs, so they lose no attempt."""
    _run_by([worker]).update(
        state=Job.State.WAITING,
        attempts=F("attempts") - 1,
        lease=None,
        sent_at=None,
        due_at=timezone.now(),
    )


def _run_by(workers: list[str]) -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.RUNNING, worker__in=workers)
