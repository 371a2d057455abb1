"""The production set-up under faults. `bench_faults` is the same run with 2,000 takes."""

import signal

import pytest

from tests.support.clips import speech
from tests.support.fault_run import FaultRun, faulty_production
from tests.support.needs import FIXTURES
from tests.support.server import Phone, until

STUCK = """
from collector.campaigns.models import Campaign
from collector.checks.scheduling import stuck_fast_checks
from collector.jobs.heartbeats import live_workers
print(stuck_fast_checks(Campaign.objects.get()).count(), live_workers()["fast"])
"""


@pytest.mark.long
def test_no_fault_and_no_file_costs_an_honest_take(tmp_path, vad):
    """One test, since the servers take longer to start than either half takes to run."""
    with faulty_production(tmp_path) as stack:
        with stack.worker("--jobs", "2") as worker:
            run = FaultRun(stack, worker, sorted(FIXTURES.glob("speech/take[0-9].*")) * 6, rounds=1)
            run.run()
            assert {name: found for name, found in run.findings().items() if found} == {}
            assert worker.stop(signal.SIGTERM) == 0
        stack.postgres.sql("DELETE FROM jobs_heartbeat")  # Of the workers that were killed.
        files_that_kill_the_decoder_are_set_aside(stack)


def files_that_kill_the_decoder_are_set_aside(stack):
    sql, phone = stack.postgres.sql, Phone(stack.server)
    for poison in (b"crash", b"hang", b"hoard"):
        assert phone.put(poison).status_code == 201
    sql("UPDATE jobs_job SET attempts = 4 WHERE state = 'waiting' AND lane = 'fast'")
    phone.put(speech(1))
    limits = {"BATAO_FAST_STALL_SECONDS": "3", "BATAO_FAST_MEMORY_MB": "500"}
    with stack.worker("--jobs", "2", **limits):
        set_aside = "SELECT error FROM jobs_job WHERE state = 'failed' ORDER BY id"
        until(lambda: len(sql(set_aside)) == 3, "three jobs to be set aside", every_s=0.2)
        assert [error for (error,) in sql(set_aside)] == [
            "The worker died during the job (Segmentation fault).",
            "The job stopped advancing, or ran past its time limit.",
            "The job needed more than 500 MB of memory.",
        ]
        until(lambda: phone.get("progress")["pending"] == 3, "the honest take")
        stuck, live = map(int, stack.server.python(STUCK).split())
        assert stuck == 3
        assert live in (1, 2)  # The last to die may not be back yet.
