"""Runs one job. The Celery task and the embedded worker both call `run_job`."""

import logging

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections
from django.utils.module_loading import import_string

from collector.jobs.leases import LeaseLost, claim
from collector.refusals import Outage

log = logging.getLogger(__name__)


def run_job(job_id: int) -> None:
    lease = claim(job_id)
    if lease is None:
        return
    try:
        import_string(settings.JOB_HANDLERS[lease.job.kind])(lease)
    except LeaseLost:
        log.info("Job %s went to another worker.", job_id)
    except Outage as outage:
        log.warning("Job %s waits: %s", job_id, outage)
        lease.wait_out(str(outage))
    except (InterfaceError, OperationalError) as error:
        log.warning("Job %s waits for the database: %s", job_id, error)
        close_old_connections()
        lease.wait_out("The database was busy or out of reach.")
    except Exception as error:
        log.exception("Job %s failed.", job_id)
        lease.fail(f"{type(error).__name__}: {error}")
