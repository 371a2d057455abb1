import errno
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.db.models import F

from collector.core.refusals import Outage
from collector.jobs import leases, queue
from collector.jobs.leases import LeaseLost, claim, hand_back, renew_for
from collector.jobs.models import Job
from collector.jobs.registry import HANDLERS, Handler
from collector.jobs.runner import run_job
from collector.jobs.sweep import sweep


def crash(lease):
    raise RuntimeError("broken")


def outage(lease):
    raise Outage("storage", "down")


def full_disk(lease):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture(autouse=True)
def handlers(db, monkeypatch):
    for name in ("crash", "outage", "full_disk"):
        monkeypatch.setitem(HANDLERS, name, Handler(f"{__name__}.{name}", "fast"))


def time_passes(seconds=60):
    Job.objects.update(due_at=F("due_at") - timedelta(seconds=seconds))


def swept_and_due():
    time_passes()
    sweep()
    time_passes()


def test_the_same_work_is_queued_and_claimed_once():
    job = queue.enqueue("crash", 1)
    assert queue.enqueue("crash", 1) == job
    assert claim(job.pk)
    sweep()
    assert claim(job.pk) is None


def test_a_worker_that_outstays_its_lease_cannot_commit():
    job = queue.enqueue("crash", 1)
    slow = claim(job.pk)
    swept_and_due()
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
    for _ in range(settings.JOB_MAX_ATTEMPTS + 2):
        attempt(job.pk)
        swept_and_due()
    job.refresh_from_db()
    assert (job.state, job.attempts) == ("failed", settings.JOB_MAX_ATTEMPTS)
    assert queue.retry(Job.objects.all()) == 1
    assert claim(job.pk)


@pytest.mark.parametrize(
    ("kind", "error"), [("outage", "down"), ("full_disk", "The worker's disk is full.")]
)
def test_an_outage_uses_up_no_attempts(kind, error):
    job = queue.enqueue(kind, 1)
    for _ in range(20):
        run_job(job.pk)
        time_passes()
    job.refresh_from_db()
    assert (job.state, job.attempts, job.error) == ("waiting", 0, error)


def test_a_job_set_aside_is_tried_again_ever_more_rarely(settings):
    job = queue.enqueue("crash", 1)
    Job.objects.update(attempts=settings.JOB_MAX_ATTEMPTS - 1)
    run_job(job.pk)
    time_passes(601)
    sweep()
    run_job(job.pk)
    time_passes(601)
    sweep()
    assert Job.objects.values_list("state", "attempts").get() == ("failed", 6)
    time_passes(3000)
    sweep()
    claim(job.pk).finish()
    assert Job.objects.get().state == "done"


def test_only_a_live_workers_lease_is_renewed():
    for subject, worker in enumerate(["alive", "dead"]):
        claim(queue.enqueue("crash", subject).pk, worker)
    time_passes()
    renew_for(["alive"])
    sweep()
    states = dict(Job.objects.values_list("worker", "state"))
    assert states == {"alive": "running", "dead": "waiting"}


def test_a_worker_that_is_told_to_stop_costs_no_attempt():
    job = queue.enqueue("crash", 1)
    claim(job.pk, "leaving")
    hand_back("leaving")
    assert claim(job.pk).job.attempts == 1


def test_an_idle_sweep_only_reads(django_assert_max_num_queries):
    daily = [handler for handler in HANDLERS.values() if handler.daily_for]
    with django_assert_max_num_queries(2 + 2 * len(daily)) as ran:
        sweep()
    assert all(query["sql"].startswith("SELECT") for query in ran.captured_queries)


def test_a_job_of_an_unknown_kind_fails_like_any_other():
    run_job(Job.objects.create(kind="of_a_newer_batao", subject=1).pk)
    job = Job.objects.get()
    assert (job.state, job.attempts, job.error) == ("waiting", 1, "KeyError: 'of_a_newer_batao'")


def test_a_database_error_halfway_through_claiming_a_batch_strands_no_job(monkeypatch):
    monkeypatch.setitem(HANDLERS, "batch", Handler(f"{__name__}.crash", "fast", batch=3))
    first, _, last = (queue.enqueue("batch", subject) for subject in range(3))

    def claim_all_but_the_last(job_id, worker):
        if job_id == last.pk:
            raise OperationalError("database is locked")
        return claim(job_id, worker)

    monkeypatch.setattr(leases, "claim", claim_all_but_the_last)
    with pytest.raises(OperationalError):
        run_job(first.pk, "worker")
    hand_back("worker")  # As a worker does on any database error that reaches it.
    assert set(Job.objects.values_list("state", "attempts")) == {("waiting", 0)}
