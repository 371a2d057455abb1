"""Sets up a worker process and runs its jobs, whether they come from the table or from Celery."""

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


class WorkerProcess:
    """This worker process. The supervisor gives its lane and its name on the command line."""

    def __init__(self) -> None:
        """Tie the process's life to its supervisor's, start Django and warm up for the lane."""
        self.lane, self.name = sys.argv[1:]
        set_pdeathsig("SIGKILL")
        threading.Thread(target=_exit_with_supervisor, daemon=True).start()
        # After a crash or a hang, the log shows where the job was.
        faulthandler.enable()
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        faulthandler.register(signal.SIGALRM, chain=True)
        django.setup()
        for warm_up in WARM_UPS[self.lane]:
            import_string(warm_up)()

    def run(self, job_id: int) -> None:
        """Run one job within the lane's time limits."""
        from collector.jobs.runner import run_job

        try:
            with _busy, deadline.enforced(settings.LANE_LIMITS[self.lane]):
                run_job(job_id, self.name)
        except Error as error:
            self.wait_for_database(error)

    def wait_for_database(self, error: Exception) -> None:
        """Wait until the database answers, then hand back whatever this worker claimed.

        Otherwise its supervisor would renew those leases for ever.
        """
        from collector.jobs.leases import hand_back

        log.warning("The worker cannot reach the database: %s", error)
        while True:
            connection.close()
            time.sleep(0.5)
            try:
                return hand_back(self.name)
            except Error:
                continue


def _exit_with_supervisor() -> None:
    """Exit once standard input closes, after a short wait for the current job."""
    # The supervisor holds the other end of this pipe, which also closes however that dies.
    os.read(sys.stdin.fileno(), 1)
    _busy.acquire(timeout=GRACE_S)
    os._exit(0)
