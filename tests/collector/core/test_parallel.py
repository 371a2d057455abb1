from itertools import count
from operator import neg

import pytest

from collector.core.parallel import BATCH, THREADS, in_processes, in_threads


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


@pytest.mark.parametrize("jobs", [1, 2])
def test_processes_give_every_result_in_order(jobs):
    with in_processes(neg, range(20), jobs, ahead=1) as results:
        assert list(results) == [-number for number in range(20)]
