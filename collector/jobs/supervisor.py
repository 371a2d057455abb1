"""Keeps an embedded worker alive for as long as the server runs."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection

from collector.jobs.sweep import take_back_from

log = logging.getLogger(__name__)


@contextmanager
def embedded_worker(lane: str) -> Iterator[None]:
    stopping = threading.Event()
    keeper = threading.Thread(target=_keep_alive, args=(lane, stopping), daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()


def _keep_alive(lane: str, stopping: threading.Event) -> None:
    # -P keeps the current folder, which may hold anything, off the import path.
    command = [sys.executable, "-P", "-m", "collector.jobs.embedded", lane]
    while not stopping.is_set():
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
            while worker.poll() is None and not stopping.wait(0.2):
                pass
            worker.kill()
        with suppress(Error):  # Then the lease runs out, and the sweep takes it back.
            take_back_from(worker.pid)
        connection.close()
        if not stopping.wait(0.5):
            log.warning("The worker stopped (exit %s); starting another.", worker.returncode)
