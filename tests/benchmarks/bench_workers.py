"""What a second worker and a full fingerprint index add to the CPU time of a take.

`python -m tests.benchmarks.bench_workers [laptop|production] [--recordings N] [--takes N]`

The same takes are checked again for each figure, which is the workers' CPU and PostgreSQL's.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from tests.benchmarks.distinct_takes import distinct_takes
from tests.benchmarks.targets import Targets
from tests.support.production import Production
from tests.support.server import Phone, Server, until

SECOND_WORKER, FULL_INDEX, TAKES_A_PHONE, REPEATS = 1.15, 1.5, 20, 2
BOTH_USED = "SELECT 1 FROM jobs_job WHERE worker <> '' HAVING count(DISTINCT worker) > 1"
targets = Targets()


def upload(server, count):
    for number, take in enumerate(distinct_takes(count)):
        if number % TAKES_A_PHONE == 0:
            phone = Phone(server)
        assert phone.put(take.read_bytes()).status_code == 201


def cost(server, pids, takes):
    arguments = (pids, takes, "REDIS_URL" in server.environment)
    return json.loads(
        server.python(f"import tests.benchmarks.rechecking as r; r.measure{arguments}")
    )


def mean_ms(costs, name="cpu_ms"):
    return statistics.mean(each[name] for each in costs)


def compare_with_full_index(server, measure, empty, recordings):
    server.python(f"from tests.benchmarks.full_index import fill; fill({recordings})")
    full = [measure() for _ in range(REPEATS)]
    ratio = mean_ms(full) / mean_ms(empty)
    figures = f"{mean_ms(empty):.1f} ms empty, {mean_ms(full):.1f} ms with {recordings:,} indexed"
    targets.expect(ratio <= FULL_INDEX, f"CPU a take: {figures} ({ratio:.2f} times)")
    before, after = (max(each["flagged"] for each in costs) for costs in (empty, full))
    targets.expect(after <= before, f"flagged as copies: {before} empty, {after} full")
    print("       chance hits in a lookup: mean {}, most {}".format(*full[0]["hits"]))


def production(folder, wanted):
    with Production(folder, BATAO_LANES="fast") as stack, stack.worker("--jobs", "1") as first:
        server, sql = stack.server, stack.postgres.sql

        def measure(*more):
            pids = [part.process.pid for part in (stack.postgres, first, *more)]
            return cost(server, pids, wanted.takes)

        upload(server, wanted.takes)
        one, two = [], []
        for _ in range(REPEATS):
            one.append(measure())
            sql("UPDATE jobs_job SET worker = ''")
            with stack.worker("--jobs", "1", name="second") as second:
                until(lambda: cost(server, [], 10) and sql(BOTH_USED), "the second to warm up")
                two.append(measure(second))
        ratio = mean_ms(two) / mean_ms(one)
        figures = f"{mean_ms(one):.1f} ms with one worker, {mean_ms(two):.1f} ms with two"
        targets.expect(ratio <= SECOND_WORKER, f"CPU a take: {figures} ({ratio - 1:+.0%})")
        rates = (1000 / mean_ms(costs, "wall_ms") for costs in (one, two))
        print("       takes a second: {:.1f} and {:.1f}".format(*rates))
        compare_with_full_index(server, measure, one, wanted.recordings)


def laptop(folder, wanted):
    with Server(folder, BATAO_LANES="fast") as server:
        upload(server, wanted.takes)

        def measure():
            return cost(server, server.workers(), wanted.takes)

        empty = [measure() for _ in range(REPEATS)]
        compare_with_full_index(server, measure, empty, wanted.recordings)


def main():
    set_ups = {"production": production, "laptop": laptop}
    options = argparse.ArgumentParser()
    options.add_argument("set_ups", nargs="*", default=list(set_ups))
    options.add_argument("--recordings", type=int, default=380_000)
    options.add_argument("--takes", type=int, default=160)
    wanted = options.parse_args()
    for name in wanted.set_ups:
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            set_ups[name](Path(folder), wanted)
    targets.finish()


if __name__ == "__main__":
    main()
