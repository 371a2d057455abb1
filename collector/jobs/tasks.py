"""The Celery side of the queue."""

import logging
import threading
import time

from celery.signals import worker_ready
from django.db import Error, connection

from collector.celery import app
from collector.jobs import running, sweep

log = logging.getLogger(__name__)


@app.task(name="batao.run_job")
def run_job(job_id: int) -> None:
    running.run_job(job_id)


@worker_ready.connect
def start_sweeping(**_: object) -> None:
    # Every worker sweeps, so there is no scheduler to keep alive and none to lose with Redis.
    threading.Thread(target=_sweep_for_ever, daemon=True).start()


def _sweep_for_ever() -> None:
    while True:
        try:
            sweep.sweep()
        except Error as error:
            log.warning("The sweep cannot reach the database: %s", error)
        finally:
            # A connection left open would be shared with the next pool process that forks.
            connection.close()
        time.sleep(sweep.EVERY_S)
