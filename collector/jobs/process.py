"""What every worker process does, whether its jobs come from the table or from Celery."""

import faulthandler
import logging
import os
import signal
import sys
import threading
import time

import django
from celery.platforms import set_pdeathsig
from django.conf import settings
from django.db import Error, connection
from django.utils.module_loading import import_string

from collector.jobs import deadline
from collector.jobs.registry import WARM_UPS

GRACE_S = 3
log = logging.getLogger(__name__)
_busy = threading.Lock()


class Process:
    def __init__(self) -> None:
        """The supervisor gives the lane and the name on the command line."""
        self.lane, self.name = sys.argv[1:]
        set_pdeathsig("SIGKILL")
        threading.Thread(target=_exit_when_told, daemon=True).start()
        # After a crash or a hang, the log shows where the job was.
        faulthandler.enable()
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        faulthandler.register(signal.SIGALRM, chain=True)
        django.setup()
        for warm_up in WARM_UPS[self.lane]:
            import_string(warm_up)()

    def run(self, job_id: int) -> None:
        from collector.jobs.runner import run_job

        try:
            with _busy, deadline.enforced(settings.LANE_LIMITS[self.lane]):
                run_job(job_id, self.name)
        except Error as error:
            self.wait_for_database(error)

    def wait_for_database(self, error: Exception) -> None:
        """Whatever this worker claimed is given up, or its supervisor would renew it for ever."""
        from collector.jobs.leases import hand_back

        log.warning("The worker cannot reach the database: %s", error)
        while True:
            connection.close()
            time.sleep(0.5)
            try:
                return hand_back(self.name)
            except Error:
                continue


def _exit_when_told() -> None:
    # The supervisor holds the other end of this pipe, which also closes however that dies.
    os.read(sys.stdin.fileno(), 1)
    _busy.acquire(timeout=GRACE_S)
    os._exit(0)
