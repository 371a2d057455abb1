"""Runs work on several processes or threads, and gives the results in order, in bounded memory."""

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
THREADS = 8
BATCH = 16  # Handing over each small file alone costs more than reading it.


@contextmanager
def in_processes(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    jobs: int,
    prepare: Callable[[], object] = int,
    ahead: int = AHEAD,
) -> Iterator[Iterator[Result]]:
    """Spread the tasks over `jobs` processes. `prepare` runs first in each new process."""
    workers = min(jobs, len(tasks))
    if workers <= 1:
        yield map(work, tasks)
        return
    pool = ProcessPoolExecutor(workers, initializer=_start_process, initargs=(prepare,))
    try:
        yield _in_order(pool, work, tasks, workers * ahead)
    finally:
        pool.shutdown(cancel_futures=True)


def in_threads(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Spread the tasks over threads. They are read on the calling thread, only a little ahead."""
    pool, rest = ThreadPoolExecutor(THREADS), iter(tasks)
    batches = iter(lambda: list(islice(rest, BATCH)), [])
    try:
        for results in _in_order(pool, lambda batch: list(map(work, batch)), batches, 2 * THREADS):
            yield from results
    finally:
        pool.shutdown(cancel_futures=True)


def _in_order(
    pool: Executor, work: Callable[[Task], Result], tasks: Iterable[Task], ahead: int
) -> Iterator[Result]:
    """Yield each task's result in turn, with at most `ahead` later tasks begun."""
    begun: deque[Future[Result]] = deque()
    for task in tasks:
        begun.append(pool.submit(work, task))
        if len(begun) > ahead:
            yield begun.popleft().result()
    while begun:
        yield begun.popleft().result()


def _start_process(prepare: Callable[[], object]) -> None:
    # Ctrl-C reaches every process, but only the first should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    prepare()


def _exit_with_parent() -> None:
    """Exit once the parent has gone. After a kill -9, a pool's processes would wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
