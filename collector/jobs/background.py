"""Runs heavy work at a low priority, so that answering phones always comes first.

On Linux a priority belongs to one thread. The job's own thread keeps the normal one, since it holds
the database's write lock now and then, and everything else would wait for it to let go.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

Result = TypeVar("Result")

BEHIND_REQUESTS, BEHIND_EVERYTHING = 10, 19


@cache
def _thread(niceness: int) -> ThreadPoolExecutor:
    """One lasting thread: the models' own threads start from it, and inherit its priority."""
    return ThreadPoolExecutor(1, initializer=os.nice, initargs=(niceness,))


def in_the_background(
    work: Callable[[Callable[..., None]], Result],
    beat: Callable[[], None],
    niceness: int = BEHIND_EVERYTHING,
) -> Result:
    """`work` gets a progress callback. `beat` runs on this thread, for as long as work advances."""
    advanced = threading.Event()
    running = _thread(niceness).submit(work, lambda *_: advanced.set())
    while wait([running], timeout=1).not_done:
        if advanced.is_set():
            advanced.clear()
            beat()
    return running.result()
