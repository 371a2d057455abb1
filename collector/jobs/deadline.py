"""Ends a worker whose job stalls or never ends. The kernel does it, so a hang in C is no escape."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

from collector.jobs.lanes import Limits

_watched: list[tuple[Limits, float]] = []


@contextmanager
def enforced(limits: Limits) -> Iterator[None]:
    """Hold the enclosed job to a lane's time limits."""
    _watched.append((limits, time.monotonic()))
    note_progress()
    try:
        yield
    finally:
        _watched.clear()
        signal.alarm(0)


def note_progress() -> None:
    """Restart the stall timer, within the job's total time. Outside a job, do nothing."""
    for limits, started in _watched:
        left_s = limits.job_seconds - (time.monotonic() - started)
        # Nothing handles SIGALRM, so it ends the process. A timer of zero would never ring.
        signal.setitimer(signal.ITIMER_REAL, max(0.001, min(limits.stall_seconds, left_s)))
