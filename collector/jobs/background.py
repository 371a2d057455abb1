"""Runs heavy work at the lowest priority, so that it takes only CPU that nothing else wants.

On Linux a priority belongs to one thread. The job's own thread keeps the normal one, since it holds
the database's write lock now and then, and everything else would wait for it to let go.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

Result = TypeVar("Result")

# One lasting thread: the models' own threads start from it, and inherit its priority.
_lowly = ThreadPoolExecutor(1, initializer=os.nice, initargs=(19,))


def in_the_background(
    work: Callable[[Callable[..., None]], Result], beat: Callable[[], None]
) -> Result:
    """`work` gets a progress callback. `beat` runs on this thread, for as long as work advances."""
    advanced = threading.Event()
    running = _lowly.submit(work, lambda *_: advanced.set())
    while wait([running], timeout=1).not_done:
        if advanced.is_set():
            advanced.clear()
            beat()
    return running.result()
