"""Runs heavy work at a low priority, so that answering phones always comes first.

On Linux a priority belongs to one thread. The job's own thread keeps the normal one, since it holds
the database's write lock now and then, and everything else would wait for it to let go.
"""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

from collector.jobs import queue
from collector.jobs.heartbeats import live_workers
from collector.jobs.lanes import FAST

Result = TypeVar("Result")

BEHIND_REQUESTS, BEHIND_EVERYTHING = 10, 19
PAUSES, PAUSE_S = 20, 0.5


def in_the_background(
    work: Callable[[Callable[..., None]], Result],
    on_progress: Callable[[], None],
    niceness: int = BEHIND_EVERYTHING,
) -> Result:
    """Run `work` on a low-priority thread, and return its result.

    `work` gets a progress callback. `on_progress` runs on this thread, at most once a second, for
    as long as the work advances.
    """
    advanced = threading.Event()
    running = _thread(niceness).submit(work, lambda *_: advanced.set())
    while wait([running], timeout=1).not_done:
        if advanced.is_set():
            advanced.clear()
            on_progress()
    return running.result()


@cache
def _thread(niceness: int) -> ThreadPoolExecutor:
    """Return one lasting thread. The models' threads start from it, and inherit its priority."""
    return ThreadPoolExecutor(1, initializer=os.nice, initargs=(niceness,))


def let_the_fast_lane_catch_up() -> None:
    """Pause briefly while takes wait for a fast worker.

    Niceness does not reach the database or the storage server, which may share these cores.
    """
    for _ in range(PAUSES):
        if not (queue.first_due(FAST) and live_workers()[FAST]):
            return
        time.sleep(PAUSE_S)
