"""Claims, extends and ends leases. A worker owns a job only while its lease stands.

Every step is one conditional UPDATE.
"""

import time
import uuid
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from collector.core import sql
from collector.core.columns import Columns
from collector.core.refusals import Outage
from collector.jobs import deadline, queue
from collector.jobs.models import Job

# Our own faults can spend a job's attempts too, so one that is set aside is still tried, rarely.
SET_ASIDE_S = (600, 3600, 6 * 3600, 24 * 3600, 7 * 24 * 3600)
JOB = Columns(Job, "jobs_job")
CLAIM = f"""
    UPDATE jobs_job SET state = 'running', attempts = attempts + 1,
        lease = %s, worker = %s, scheduled_at = %s, due_at = %s
    WHERE id = %s AND state = 'waiting' AND due_at <= %s RETURNING {JOB}
"""


class LeaseLost(Exception):
    """The job was given to another worker, or deleted with its subject."""


class Lease:
    """A worker's hold on one running job."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._extended_at = time.monotonic()

    def extend(self, *_progress: object) -> None:
        """Keep the job for longer, or raise LeaseLost. Cheap enough to be a progress callback."""
        deadline.note_progress()
        if time.monotonic() - self._extended_at > settings.JOB_LEASE_S / 3:
            self.confirm()

    def confirm(self) -> None:
        """Extend the lease now, or raise LeaseLost. It then stands until the transaction ends."""
        self._extended_at = time.monotonic()
        if not self._update(**_new_lease()):
            raise LeaseLost

    def finish(self) -> None:
        """Mark the job done, or raise LeaseLost.

        Call this in the transaction that stores the results: both commit, or neither.
        """
        if not self._release(state=Job.State.DONE, error=""):
            raise LeaseLost

    def abandon(self) -> None:
        """Mark the job done because its subject is gone. A lost lease does not matter."""
        self._release(state=Job.State.DONE)

    def fail(self, error: str) -> None:
        """Try the job again after a growing pause, or set it aside after its last attempt."""
        extra_tries = self.job.attempts - settings.JOB_MAX_ATTEMPTS
        if extra_tries < 0:
            state, pause_s = Job.State.WAITING, 2**self.job.attempts
        else:
            state, pause_s = Job.State.FAILED, SET_ASIDE_S[min(extra_tries, len(SET_ASIDE_S) - 1)]
        self._release(state=state, error=error, **queue.due_in(pause_s))

    def wait_out(self, outage: Outage) -> None:
        """Put the job back until the outage may be over. It loses no attempt."""
        self._release(
            state=Job.State.WAITING,
            error=str(outage),
            attempts=self.job.attempts - 1,
            **queue.due_in(outage.retry_after_s),
        )

    def _release(self, **changes: Any) -> int:
        return self._update(lease=None, sent_at=None, **changes)

    def _update(self, **changes: Any) -> int:
        columns = ", ".join(f"{name} = %s" for name in changes)
        held = f"UPDATE jobs_job SET {columns} WHERE id = %s AND lease = %s"
        return sql.change(held, *changes.values(), self.job.pk, self.job.lease)


def claim(job_id: int, worker: str = "") -> Lease | None:
    """Take a job that is due. Return None if it is not, or if another worker took it first."""
    # The attempt counts from here, so a file that kills its worker cannot loop for ever.
    times = _new_lease()
    now, ends = times["scheduled_at"], times["due_at"]
    claimed = sql.rows(CLAIM, uuid.uuid4(), worker, now, ends, job_id, now)
    return Lease(JOB.first(claimed[0])) if claimed else None


def claim_batch(first: Lease, size: int) -> list[Lease]:
    """Claim more jobs of the first one's kind, up to `size` in all.

    A job that has had an error runs alone, so that it spoils no others.
    """
    if first.job.error:
        return [first]
    others = queue.due().filter(lane=first.job.lane, kind=first.job.kind, error="")
    pks = list(others.values_list("pk", flat=True)[: size - 1])
    claimed = (claim(pk, first.job.worker) for pk in pks)
    return [first, *filter(None, claimed)]


def keep(leases: list[Lease]) -> None:
    """Extend a batch's leases. One deleted subject must not undo the work on the others."""
    for lease in leases:
        with suppress(LeaseLost):
            lease.extend()


def renew_for(workers: list[str]) -> None:
    """Extend the leases of live workers, so that a long step with no progress costs no lease."""
    soon = timezone.now() + timedelta(seconds=settings.JOB_LEASE_S * 2 / 3)
    ageing = _run_by(workers).filter(due_at__lt=soon)
    if ageing.exists():  # On SQLite, even an update of nothing takes the write lock.
        ageing.update(**_new_lease())


def hand_back(worker: str) -> None:
    """Put a worker's jobs back. It gave up through no fault of theirs, so they lose no attempt."""
    _run_by([worker]).update(
        state=Job.State.WAITING,
        attempts=F("attempts") - 1,
        lease=None,
        sent_at=None,
        **queue.due_in(0),
    )


def _run_by(workers: list[str]) -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.RUNNING, worker__in=workers)


def _new_lease() -> dict[str, datetime]:
    return queue.due_in(settings.JOB_LEASE_S)
