"""Keeps worker processes alive and within their memory, and says why one died.

A supervisor also renews its workers' leases, reports their heartbeats and runs the sweep. Every
supervisor sweeps, so there is no scheduler to keep alive and none to lose with Redis.
"""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress

import psutil
from django.conf import settings
from django.db import Error, connection

from collector.jobs import heartbeats, leases, queue, sweep
from collector.jobs.lanes import FAST
from collector.jobs.process import GRACE_S

log = logging.getLogger(__name__)
WATCH_S = 0.1
BACKLOG = 10  # Takes that wait, past which another fast worker is worth its memory.
MOST_FAST = 4  # Without Celery. More would only queue for SQLite.


def embedded_workers(lanes: Sequence[str]) -> AbstractContextManager[None]:
    """Run workers that poll the job table, and so need no Redis.

    The fast lane gets more, up to one for each core, once takes have had to wait.
    """
    spare = min(os.cpu_count() or 1, MOST_FAST) - 1 if FAST in lanes else 0
    return workers("embedded", lanes, spare)


@contextmanager
def workers(module: str, lanes: Sequence[str], spare: int = 0) -> Iterator[None]:
    """Keep a process of `collector.jobs.<module>` running for each item of `lanes`.

    A lane that is named twice gets two. Up to `spare` more fast ones start as they are needed.
    """
    stopping = threading.Event()
    alive: dict[str, str] = {}
    threads: list[threading.Thread] = []

    def start(target: Callable[..., None], *arguments: object) -> None:
        thread = threading.Thread(target=target, args=(*arguments, alive, stopping), daemon=True)
        thread.start()
        threads.append(thread)

    def reinforce() -> None:
        nonlocal spare
        if spare and queue.due().filter(lane=FAST)[BACKLOG:].exists():
            spare -= 1
            start(_keep_alive, module, FAST)

    for lane in lanes:
        start(_keep_alive, module, lane)
    start(_tend_database, reinforce)
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def _keep_alive(module: str, lane: str, alive: dict[str, str], stopping: threading.Event) -> None:
    """Start a worker, and another whenever it ends, after taking back the jobs that it held."""
    while not stopping.is_set():
        # Not the process id, which a restarted container uses again.
        name = f"{socket.gethostname()[:80]}:{uuid.uuid4().hex[:12]}"
        # -P keeps the current folder, which may hold anything, off the import path.
        command = [sys.executable, "-P", "-m", f"collector.jobs.{module}", lane, name]
        cause = None
        # A group of its own, out of Ctrl-C's reach. Linux ignores priorities between sessions.
        try:
            with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as worker:
                alive[name] = lane
                cause = _watch(worker, lane, stopping)
        except OSError as error:
            log.warning("Cannot start a worker: %s", error)
        alive.pop(name, None)
        with suppress(Error):  # Then the lease runs out, and the sweep takes it back.
            if cause:
                sweep.take_back_from(name, cause)
            else:
                leases.hand_back(name)
            heartbeats.forget(name)
        connection.close()
        if not stopping.wait(0.5):
            log.warning("Starting another %s worker. %s", lane, cause or "The last was stopped.")


def _watch(worker: subprocess.Popen[bytes], lane: str, stopping: threading.Event) -> str | None:
    """Wait until a worker has ended. Return the cause, if its job could be to blame."""
    limit_mb, process = settings.LANE_LIMITS[lane].memory_mb, psutil.Process(worker.pid)
    while (status := worker.poll()) is None:
        with suppress(psutil.NoSuchProcess):
            if process.memory_info().rss > limit_mb * 10**6:
                worker.kill()
                return f"The job needed more than {limit_mb:,} MB of memory."
        if stopping.wait(WATCH_S):
            with suppress(subprocess.TimeoutExpired):
                worker.communicate(timeout=GRACE_S + 1)  # Closes the pipe, which tells it to go.
            worker.kill()
            return None
    if status in (0, -signal.SIGTERM):
        return None
    if status == -signal.SIGALRM:
        return "The job stopped advancing, or ran past its time limit."
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"The worker died during the job ({how})."


def _tend_database(
    reinforce: Callable[[], None], alive: dict[str, str], stopping: threading.Event
) -> None:
    """Renew leases, report heartbeats, sweep and call `reinforce`, until told to stop.

    `alive` maps each running worker to its lane, and changes as they come and go.
    """
    reported: dict[str, str] = {}
    reported_at = 0.0
    while not stopping.is_set():
        workers = alive.copy()
        try:
            leases.renew_for(list(workers))
            if workers != reported or time.monotonic() - reported_at > heartbeats.EVERY_S:
                heartbeats.report(workers)
                reported, reported_at = workers, time.monotonic()
            sweep.sweep()
            reinforce()
        except Error as error:
            log.warning("The sweep cannot reach the database: %s", error)
            connection.close()
        except Exception:  # Without this thread, every long job would lose its lease.
            log.exception("The sweep failed.")
        stopping.wait(min(sweep.EVERY_S, settings.JOB_LEASE_S / 4))
    connection.close()
