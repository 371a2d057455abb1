"""Work on many stored files at once, in bounded memory."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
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


def measure(chunks: Iterable[bytes], also: Callable[[bytes], object] = len) -> tuple[int, str]:
    """The size and SHA-256 of a stream, each part of which `also` sees."""
    size, digest = 0, hashlib.sha256()
    for chunk in chunks:
        size += len(chunk)
        digest.update(chunk)
        also(chunk)
    return size, digest.hexdigest()
