"""What a supervisor does for its workers in the database: leases, heartbeats and the sweep.

Every supervisor sweeps, so there is no scheduler to keep alive and none to lose with Redis.
"""

import logging
import threading
import time

from django.conf import settings
from django.db import Error, connection

from collector.jobs import leases, presence, sweep

log = logging.getLogger(__name__)


def keep_up(alive: dict[str, str], stopping: threading.Event) -> None:
    """`alive` maps each running worker to its lane, and changes as they come and go."""
    reported: dict[str, str] = {}
    reported_at = 0.0
    while not stopping.is_set():
        workers = alive.copy()
        try:
            leases.renew_for(list(workers))
            if workers != reported or time.monotonic() - reported_at > presence.EVERY_S:
                presence.report(workers)
                reported, reported_at = workers, time.monotonic()
            sweep.sweep()
        except Error as error:
            log.warning("The sweep cannot reach the database: %s", error)
            connection.close()
        except Exception:  # Without this thread, every long job would lose its lease.
            log.exception("The sweep failed.")
        stopping.wait(min(sweep.EVERY_S, settings.JOB_LEASE_S / 4))
    connection.close()
