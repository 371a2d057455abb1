"""`batao check` on a folder, start-up included, beside the ffmpeg script on all cores."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from qc.audio.analysis import warm_up
from tests.benchmarks.browser_takes import write_takes
from tests.benchmarks.targets import Targets, cpu_seconds

COMMANDS = {
    "batao check": [Path(sys.executable).with_name("batao"), "check", "--json"],
    "script": [sys.executable, "-m", "tests.benchmarks.baselines"],
}


def compare(targets, count):
    cpu = {}
    with tempfile.TemporaryDirectory() as folder:
        files = sum(map(len, write_takes(Path(folder), count).values()))
        for name, command in COMMANDS.items():
            cpu_before, before = cpu_seconds(), time.perf_counter()
            lines = subprocess.check_output([*command, folder]).splitlines()
            cpu[name], wall = cpu_seconds() - cpu_before, time.perf_counter() - before
            assert len(lines) == files
            print(f"{files} files, {name}: {cpu[name]:.1f} s of CPU, {wall:.1f} s on the clock")
    ratio = cpu["script"] / cpu["batao check"]
    targets.expect(ratio >= 2, f"1/{ratio:.1f} of the script's CPU time (at most 1/2)")


if __name__ == "__main__":
    targets = Targets()
    warm_up()
    for count in map(int, sys.argv[1:] or (200, 2_000)):
        compare(targets, count)
    targets.finish()
