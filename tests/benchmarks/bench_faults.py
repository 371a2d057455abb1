"""Uploads while everything fails in turn: 2,000 with the fast lane, then 120 with every lane.

`python -m tests.benchmarks.bench_faults [N [N_DEEP]]`
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.benchmarks.distinct_takes import distinct_takes
from tests.benchmarks.targets import Targets
from tests.qc.models import whisper_model
from tests.support.fault_run import FaultRun, faulty_production

targets = Targets()


def fault_run(count, rounds, **environment):
    takes = distinct_takes(int(count))
    with (
        tempfile.TemporaryDirectory() as folder,
        faulty_production(Path(folder), **environment) as stack,
        stack.worker("--jobs", "2") as worker,
    ):
        run, started = FaultRun(stack, worker, takes, rounds), time.monotonic()
        run.run()
        findings = (run.deep_findings() if environment else {}) | run.findings()
        print(f"{len(takes):,} takes, {len(run.faults)} faults, {time.monotonic() - started:.0f} s")
        print(f"answers: {dict(Counter(run.answers))}")
        tried = "SELECT lane, attempts, count(*) FROM jobs_job GROUP BY 1, 2 ORDER BY 1, 2"
        print(f"jobs, by lane and attempts used: {run.sql(tried)}")
        for promise, broken in findings.items():
            targets.expect(not broken, f"{promise}: {broken or 0}")


def main(count=2000, deep_count=120):
    fault_run(count, rounds=4)
    fault_run(deep_count, 2, BATAO_LANES="fast,slow,deep", BATAO_WHISPER_MODEL=whisper_model())
    targets.finish()


if __name__ == "__main__":
    main(*sys.argv[1:])
