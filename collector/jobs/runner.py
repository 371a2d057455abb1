"""Runs one job. The Celery task and the embedded worker both call `run_job`."""

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, close_old_connections
from django.utils.module_loading import import_string

from collector.core.refusals import Outage
from collector.jobs.leases import LeaseLost, claim, claim_batch
from collector.jobs.registry import HANDLERS

log = logging.getLogger(__name__)


def run_job(job_id: int, worker: str = "") -> None:
    """Claim a job, call its handler, and record a failure or an outage.

    A handler takes its lease or, where its kind runs in batches, a list of them.
    """
    first = claim(job_id, worker)
    if first is None:
        return
    kind = first.job.kind
    size = HANDLERS[kind].batch if kind in HANDLERS else 0  # An unknown kind fails below.
    # Outside the try: an error here can leave jobs claimed that `leases` lacks. It must reach
    # the worker, which hands back all that it holds.
    leases = claim_batch(first, size) if size else [first]
    try:
        with _full_disk_as_outage():
            import_string(HANDLERS[kind].path)(leases if size else first)
    except LeaseLost:
        log.info("Job %s went to another worker.", job_id)
    except (Outage, InterfaceError, OperationalError) as error:
        log.warning("Job %s waits: %s", job_id, error)
        if not isinstance(error, Outage):
            close_old_connections()
            error = Outage("database", "The database was busy or out of reach.")
        for lease in leases:
            lease.wait_out(error)
    except Exception as error:
        log.exception("Job %s failed.", job_id)
        for lease in leases:
            lease.fail(f"{type(error).__name__}: {error}")


@contextmanager
def _full_disk_as_outage() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise Outage("storage", "The worker's disk is full.") from error
        raise
