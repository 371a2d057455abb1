"""2,000 uploads while everything fails in turn: `python -m tests.benchmarks.bench_faults [N]`."""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.benchmarks.distinct_takes import distinct_takes
from tests.benchmarks.targets import Targets
from tests.support.fault_run import FaultRun, faulty_production

ROUNDS = 4


def main(count=2000):
    takes, targets = distinct_takes(int(count)), Targets()
    with (
        tempfile.TemporaryDirectory() as folder,
        faulty_production(Path(folder)) as stack,
        stack.worker("--jobs", "2") as worker,
    ):
        run, started = FaultRun(stack, worker, takes, ROUNDS), time.monotonic()
        run.run()
        print(f"{len(takes):,} takes, {len(run.faults)} faults, {time.monotonic() - started:.0f} s")
        print(f"answers: {dict(Counter(run.answers))}")
        troubled = (
            "SELECT attempts, count(*) FROM jobs_job WHERE lane = 'fast' GROUP BY 1 ORDER BY 1"
        )
        print(f"checks, by attempts used: {dict(run.sql(troubled))}")
        for promise, broken in run.findings().items():
            targets.expect(not broken, f"{promise}: {broken or 0}")
    targets.finish()


if __name__ == "__main__":
    main(*sys.argv[1:])
