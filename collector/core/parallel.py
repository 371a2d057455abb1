"""Runs work on several processes or threads, and gives the results in order, in bounded memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import contextmanager
from itertools import chain, islice
from typing import Generic, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

# Tasks begun for each process beyond the one that is awaited, so that one long file idles none.
AHEAD = 64
THREADS = 8
BATCH = 16  # Handing over each small file alone costs more than reading it.
CRASHED = (
    "It killed the process that read it, even when tried alone. "
    "It is probably damaged in a way that crashes the decoder, unless memory ran out."
)


@contextmanager
def in_processes(
    work: Callable[[list[Task]], list[Result]],
    batches: Iterable[list[Task]],
    jobs: int,
    crashed: Callable[[Task], list[Result]],
    prepare: Callable[[], object] = int,
    ahead: int = AHEAD,
) -> Iterator[Iterator[list[Result]]]:
    """Spread batches of tasks over `jobs` processes. `prepare` runs first in each new process.

    A task that kills its process stops no other: its results are those of `crashed`.
    """
    rest = iter(batches)
    first = list(islice(rest, jobs))
    pool = _Processes(work, len(first), crashed, prepare)
    try:
        yield pool.results(chain(first, rest), len(first) * ahead)
    finally:
        pool.stop()


class _Processes(Generic[Task, Result]):
    """A pool of processes that outlives their deaths."""

    def __init__(
        self,
        work: Callable[[list[Task]], list[Result]],
        size: int,
        crashed: Callable[[Task], list[Result]],
        prepare: Callable[[], object],
    ) -> None:
        self._work, self._size, self._crashed, self._prepare = work, size, crashed, prepare
        self._pool: Executor | None = None
        self._begun: deque[tuple[list[Task], Future[list[Result]]]] = deque()

    def results(self, batches: Iterable[list[Task]], ahead: int) -> Iterator[list[Result]]:
        """Yield each batch's results in turn, with at most `ahead` later batches begun."""
        for batch in batches:
            self._begun.append((batch, self._submit(batch)))
            if len(self._begun) > ahead:
                yield self._oldest()
        while self._begun:
            yield self._oldest()

    def stop(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._pool = None

    def _submit(self, batch: list[Task]) -> Future[list[Result]]:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(
                self._size, initializer=_start_process, initargs=(self._prepare,)
            )
            self._pool.submit(int).result()  # A process that cannot start is no task's fault.
        try:
            return self._pool.submit(self._work, batch)
        except BrokenExecutor as error:
            lost: Future[list[Result]] = Future()
            lost.set_exception(error)
            return lost

    def _oldest(self) -> list[Result]:
        if _is_lost(self._begun[0][1]):
            self._recover()
        return self._begun.popleft()[1].result()

    def _recover(self) -> None:
        """Run the batches that were under way task by task, and begin the later ones again.

        One death breaks the whole pool, which does not say whose it was.
        """
        self.stop()
        lost = [place for place, (_, future) in enumerate(self._begun) if _is_lost(future)]
        for count, place in enumerate(lost):
            batch, future = self._begun[place][0], Future[list[Result]]()
            if count < self._size:
                future.set_result([result for task in batch for result in self._alone(task)])
            else:
                future = self._submit(batch)
            self._begun[place] = batch, future

    def _alone(self, task: Task) -> list[Result]:
        future = self._submit([task])
        if not _is_lost(future):
            return future.result()
        self.stop()
        return self._crashed(task)


def _is_lost(future: Future[Result]) -> bool:
    """Wait for a future, and return whether its pool broke first."""
    return future.cancelled() or isinstance(future.exception(), BrokenExecutor)


def in_threads(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Spread the tasks over threads. They are read on the calling thread, only a little ahead."""
    pool, rest = ThreadPoolExecutor(THREADS), iter(tasks)
    batches = iter(lambda: list(islice(rest, BATCH)), [])
    begun: deque[Future[list[Result]]] = deque()
    try:
        for batch in batches:
            begun.append(pool.submit(list, map(work, batch)))
            if len(begun) > 2 * THREADS:
                yield from begun.popleft().result()
        while begun:
            yield from begun.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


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
