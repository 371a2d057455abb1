"""Bad input under a memory cap: a long schemathesis run, damaged audio, and bombs.

python -m tests.benchmarks.bench_bad_input [EXAMPLES_AN_ENDPOINT [MUTATIONS_A_FILE]]
"""

import re
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

from tests.benchmarks.targets import Targets
from tests.collector.bad_input import bad_audio, bombs, fuzzing, trials
from tests.collector.bad_input.capped import CAP_MB, capped_server
from tests.qc.sounds import TAKES
from tests.support.needs import shared
from tests.support.programs import Postgres

QUICK_CPU_S = 5  # With the command's start.
targets = Targets()


def cost(outcome):
    return f"{outcome.seconds:.1f} s, {outcome.cpu_s:.1f} s of CPU, peak {outcome.peak_mb:.0f} MB"


def refused_quickly(what, refused, outcome):
    targets.expect(bool(refused) and outcome.cpu_s < QUICK_CPU_S, f"{what}: {cost(outcome)}")


def api(name, server, examples):
    for role, world in fuzzing.worlds(server).items():
        run = fuzzing.fuzz(server, role, world, "--phases", "coverage,fuzzing", "-n", str(examples))
        cases = re.search(r"\d+ generated.*", run.stdout)
        targets.expect(not run.returncode, f"schemathesis, {name}, {role}: {cases and cases[0]}")
        if run.returncode:
            print(run.stdout, run.stderr)
    clean = "Traceback" not in server.log
    targets.expect(clean, f"{name}: no traceback in the log" if clean else server.log)


def imports(folder, environment):
    for name in bombs.FILES:
        outcome, explained = trials.import_bombs([name], folder, environment)
        refused_quickly(f"{name} ({(folder / name).stat().st_size:,} bytes)", explained, outcome)
    outcome, refused = trials.import_pictures(folder / "pictures", environment)
    refused_quickly(f"{len(refused)} picture bombs", refused == set(bombs.PICTURES), outcome)


def audio(folder, mutations):
    originals = [path for path in shared("devices").iterdir() if path.suffix != ".tsv"]
    files = bad_audio.write_mutations(folder, [*originals, *TAKES], mutations)
    outcome, reports = trials.check(*files)
    failed = [report for report in reports if report["failed"]]
    refused = sum(bool(report["error"]) for report in reports)
    figure = f"{len(files):,} damaged files, {refused:,} refused, {len(failed)} failed"
    targets.expect(len(reports) == len(files) and not failed, f"{figure}: {cost(outcome)}")
    for report in failed:
        print(report["file"], report["error"])
    for name in bad_audio.LONG:
        size = (folder / name).write_bytes(bad_audio.hours_of_silence(name, 5))
        outcome, (report,) = trials.check(folder / name)
        refused_quickly(f"{name} (5 h, {size:,} bytes)", report["flags"] == ["too_long"], outcome)


def main(examples=100, mutations=40):
    print(f"Each process may use {CAP_MB} MB.")
    for name, service in {"PostgreSQL": Postgres(), "SQLite": nullcontext()}.items():
        with (
            tempfile.TemporaryDirectory() as folder,
            service as database,
            capped_server(folder, **database.environment if database else {}) as server,
        ):
            api(name, server, examples)
            if not database:
                imports(Path(folder), server.environment)
    with tempfile.TemporaryDirectory() as folder:
        audio(Path(folder), mutations)
    targets.finish()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
