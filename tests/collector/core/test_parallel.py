import os
import signal
from concurrent.futures import BrokenExecutor
from functools import partial
from itertools import chain, count
from operator import neg

import pytest

from collector.core.parallel import BATCH, THREADS, in_processes, in_threads

FATAL = {3, 4, 19}


@pytest.mark.parametrize("size", [0, 1, BATCH, 1000])
def test_threads_give_every_result_in_order(size):
    assert list(in_threads(neg, range(size))) == [-number for number in range(size)]


def test_threads_read_only_a_little_ahead():
    endless = count()
    assert next(in_threads(neg, endless)) == 0
    assert next(endless) == (2 * THREADS + 1) * BATCH


def test_an_error_in_a_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda number: 1 / number, [1, 0]))


def negated(numbers):
    if FATAL & set(numbers):
        os.kill(os.getpid(), signal.SIGKILL)
    return [-number for number in numbers]


@pytest.mark.parametrize(("jobs", "ahead"), [(1, 1), (2, 1), (2, 64)])
def test_processes_give_every_result_in_order_even_if_some_tasks_kill_them(jobs, ahead):
    batches = ([number, number + 1] for number in range(0, 20, 2))
    with in_processes(negated, batches, jobs, lambda it: [f"{it} died"], ahead=ahead) as results:
        found = list(chain.from_iterable(results))
    assert found == [f"{number} died" if number in FATAL else -number for number in range(20)]


def test_no_task_is_blamed_if_no_process_can_start():
    workers = in_processes(negated, [[1]], 1, list, partial(os._exit, 1))
    with pytest.raises(BrokenExecutor), workers as results:
        list(results)
