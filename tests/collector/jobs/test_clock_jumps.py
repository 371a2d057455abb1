import pytest

from collector.jobs import broker, heartbeats, queue
from collector.jobs.leases import claim
from collector.jobs.models import Job
from collector.jobs.sweep import sweep
from tests.collector.jobs.clocks import Clock

KIND = "erase_traces"


@pytest.fixture
def clock(db, monkeypatch):
    """It starts a day ahead."""
    clock = Clock(monkeypatch)
    clock.set(days=1)
    return clock


def due_after(clock, seconds):
    """Put the clock right, let this long pass, and return the jobs that can start."""
    clock.set(seconds=seconds)
    sweep()
    return sorted(queue.due().values_list("subject", flat=True))


def test_jobs_queued_while_the_clock_was_ahead_start_at_once(clock):
    queue.enqueue(KIND, 1)
    queue.enqueue_all(KIND, [2, 3])
    queue.enqueue_next(KIND, 4)
    assert due_after(clock, 0) == [1, 2, 3, 4]


def test_a_pause_keeps_its_length(clock, settings):
    queue.enqueue_next(KIND, 1, delay_s=100)
    set_aside = queue.enqueue(KIND, 2)
    Job.objects.filter(pk=set_aside.pk).update(attempts=settings.JOB_MAX_ATTEMPTS - 1)
    claim(set_aside.pk).fail("broken")
    assert [due_after(clock, seconds) for seconds in (0, 90, 110, 610)] == [[], [], [1], [1, 2]]


def test_a_live_worker_keeps_its_lease_and_a_dead_one_loses_it(clock, settings):
    alive, _dead = (claim(queue.enqueue(KIND, subject).pk) for subject in (1, 2))
    assert due_after(clock, 0) == []
    alive.finish()
    due_after(clock, settings.JOB_LEASE_S + 1)
    assert due_after(clock, settings.JOB_LEASE_S + 10) == [2]


def test_a_job_whose_message_was_lost_is_sent_again(clock, settings, monkeypatch):
    job, sent = queue.enqueue(KIND, 1), []
    settings.REDIS_URL = "redis://unused"
    monkeypatch.setattr(broker, "messages_waiting", lambda lane: 0)
    monkeypatch.setattr(broker, "announce", sent.extend)
    due_after(clock, 0)
    assert sent == [job]


def test_a_worker_last_seen_in_the_future_is_not_alive(clock):
    heartbeats.report({"dead": "deep"})
    clock.set()
    assert heartbeats.live_workers()["deep"] == 0


def test_a_day_that_the_clock_showed_too_early_still_gets_its_jobs(clock, campaign):
    for days in (1, 0, 1):
        clock.set(days=days)
        sweep()
        assert queue.due().filter(kind="purge_expired").update(state="done") == 1
