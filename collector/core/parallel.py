"""Spreads a command's work over the machine's cores.

Work on many stored files at once, in bounded memory.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

# Tasks begun for each process beyond the one that is awaited, so that one long file idles none.
AHEAD = 64


@contextmanager
def in_processes(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    jobs: int,
    prepare: Callable[[], object] = int,
    ahead: int = AHEAD,
) -> Iterator[Iterator[Result]]:
    """Gives the results in the order of the tasks. `prepare` runs first in each new process."""
    workers = min(jobs, len(tasks))
    if workers <= 1:
        yield map(work, tasks)
        return
    pool = ProcessPoolExecutor(workers, initializer=_start, initargs=(prepare,))
    try:
        yield _in_order(pool, work, tasks, workers * ahead)
    finally:
        pool.shutdown(cancel_futures=True)


def _in_order(
    pool: Executor, work: Callable[[Task], Result], tasks: Sequence[Task], most: int
) -> Iterator[Result]:
    begun: deque[Future[Result]] = deque()
    for task in tasks:
        begun.append(pool.submit(work, task))
        if len(begun) > most:
            yield begun.popleft().result()
    while begun:
        yield begun.popleft().result()


def _start(prepare: Callable[[], object]) -> None:
    # Ctrl-C reaches every process, but only the first should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    prepare()


def _end_with_parent() -> None:
    """After a kill -9, a pool's processes would wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


Item = TypeVar("Item")
THREADS = 8
BATCH = 16  # Handing over each small file alone costs more than reading it.


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Results in order. `items` is read on the calling thread, and only a little ahead."""
    waiting: deque[Future[list[Result]]] = deque()
    pool, rest = ThreadPoolExecutor(THREADS), iter(items)
    try:
        while batch := list(islice(rest, BATCH)):
            waiting.append(pool.submit(lambda some: list(map(work, some)), batch))
            if len(waiting) > 2 * THREADS:
                yield from waiting.popleft().result()
        for future in waiting:
            yield from future.result()
    finally:
        pool.shutdown(cancel_futures=True)
