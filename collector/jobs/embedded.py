"""The worker that `batao serve` starts: `python -m collector.jobs.embedded LANE`."""

import logging
import os
import sys
import threading
import time
from typing import NoReturn

import django

POLL_S = 0.05
log = logging.getLogger(__name__)


def work(lane: str) -> NoReturn:
    from django.conf import settings
    from django.db import Error, connection
    from django.utils.module_loading import import_string

    from collector.jobs import queue, sweep
    from collector.jobs.running import run_job

    for warm_up in settings.JOB_WARM_UPS.get(lane, []):
        import_string(warm_up)()
    swept_at = 0.0
    while True:
        try:
            if time.monotonic() - swept_at > sweep.EVERY_S:
                swept_at = time.monotonic()
                sweep.sweep()
            job_id = queue.due().filter(lane=lane).values_list("pk", flat=True).first()
            if job_id is None:
                time.sleep(POLL_S if lane == "fast" else 5 * POLL_S)
            else:
                run_job(job_id)
        except Error as error:
            log.warning("The worker cannot reach the database: %s", error)
            connection.close()
            time.sleep(sweep.EVERY_S)


def _exit_with_parent() -> None:
    # The server holds the other end of this pipe, which closes however the server dies.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    django.setup()
    work(sys.argv[1])
