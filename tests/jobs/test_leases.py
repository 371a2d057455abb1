from datetime import timedelta

import pytest
from django.utils import timezone

from collector.jobs import queue
from collector.jobs.leases import LeaseLost, claim
from collector.jobs.models import Job
from collector.jobs.running import run_job
from collector.jobs.sweep import sweep
from collector.refusals import Outage


def crash(lease):
    raise RuntimeError("broken")


def outage(lease):
    raise Outage("storage", "down")


@pytest.fixture(autouse=True)
def handlers(db, settings):
    settings.JOB_HANDLERS = {name: f"{__name__}.{name}" for name in ("crash", "outage")}


def time_passes():
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def test_the_same_work_is_queued_and_claimed_once():
    job = queue.enqueue("crash", 1)
    assert queue.enqueue("crash", 1) == job
    assert claim(job.pk)
    sweep()
    assert claim(job.pk) is None


def test_a_worker_that_outstays_its_lease_cannot_commit():
    job = queue.enqueue("crash", 1)
    slow = claim(job.pk)
    time_passes()
    sweep()
    successor = claim(job.pk)
    with pytest.raises(LeaseLost):
        slow.finish()
    successor.finish()
    assert Job.objects.get().state == "done"


def test_progress_extends_the_lease():
    lease = claim(queue.enqueue("crash", 1).pk)
    time_passes()
    lease._extended_at -= 60
    lease.extend()
    sweep()
    assert Job.objects.get().state == "running"


@pytest.mark.parametrize("attempt", [run_job, claim], ids=["raises", "kills its worker"])
def test_attempts_are_bounded(settings, attempt):
    job = queue.enqueue("crash", 1)
    for _ in range(20):
        attempt(job.pk)
        time_passes()
        sweep()
    job.refresh_from_db()
    assert (job.state, job.attempts) == ("failed", settings.JOB_MAX_ATTEMPTS)
    assert queue.retry(Job.objects.all()) == 1
    assert claim(job.pk)


def test_an_outage_uses_up_no_attempts():
    job = queue.enqueue("outage", 1)
    for _ in range(20):
        run_job(job.pk)
        time_passes()
    job.refresh_from_db()
    assert (job.state, job.attempts, job.error) == ("waiting", 0, "down")
