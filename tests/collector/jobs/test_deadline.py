import signal
import subprocess
import sys

import pytest

JOB = """
import time
from collector.jobs import deadline, lanes
with deadline.enforced(lanes.Limits(stall_seconds=0.5, job_seconds={limit_s}, memory_mb=1)):
    for _ in range(40):
        time.sleep(0.02)
        {step}
"""


@pytest.mark.parametrize(
    ("step", "limit_s", "status"),
    [
        ("deadline.note_progress()", 60, 0),
        ("pass", 60, -signal.SIGALRM),
        ("deadline.note_progress()", 0.2, -signal.SIGALRM),
    ],
    ids=["long but advancing", "stalled", "advancing for ever"],
)
def test_only_a_job_that_advances_and_ends_is_left_alive(step, limit_s, status):
    job = subprocess.run([sys.executable, "-c", JOB.format(step=step, limit_s=limit_s)])
    assert job.returncode == status
