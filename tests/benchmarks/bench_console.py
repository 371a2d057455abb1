"""Each page, each endpoint that reads and the main writes, in a field campaign of two sizes."""

import json
import statistics
import subprocess
import sys
import tempfile
import time

from tests.benchmarks import field_campaign
from tests.benchmarks.targets import Targets
from tests.support.server import BATAO, Server

TARGET_MS = 200
SIZES = (1600, 16_000)


def measured(speakers):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder)
        server.python("from django.core.management import call_command; call_command('migrate')")
        server.python("from collector.operations.demo import open_demo; open_demo()")
        path, seconds = field_campaign.write(server.folder, "demo"), []
        for _twice in range(2):
            started = time.perf_counter()
            subprocess.check_output([BATAO, "campaign", "apply", path], env=server.environment)
            seconds.append(time.perf_counter() - started)
        print(f"The campaign file took {seconds[0]:.1f} s to apply, and {seconds[1]:.1f} s again.")
        for module, *arguments in (("synthetic", str(speakers)), ("console_timing",)):
            command = [sys.executable, "-m", f"tests.benchmarks.{module}", *arguments]
            output = subprocess.check_output(command, env=server.environment)
    return json.loads(output)


def main():
    usual, large = map(measured, SIZES)
    targets = Targets()
    print(f"{'median / p95 in ms (queries)':<71}{SIZES[0]:>14,}{SIZES[1]:>18,}")
    for name in sorted(large["requests"], key=lambda each: -large["requests"][each]["p95"]):
        both = usual["requests"][name], large["requests"][name]
        cells = [
            f"{each['median']:5.0f} /{each['p95']:4.0f} ({each['queries']:2})" for each in both
        ]
        # Fewer is fine: an empty list needs no second query.
        slow, grows = both[1]["p95"] > TARGET_MS, both[1]["queries"] > both[0]["queries"]
        figure = f"{name:<64}{cells[0]}  {cells[1]}"
        targets.expect(
            not (slow or grows), figure, name=None if grows else name, value=both[1]["p95"]
        )
    typical = [
        statistics.median(each["p95"] for each in size["requests"].values())
        for size in (usual, large)
    ]
    print(
        f"{len(large['requests'])} requests; median p95 {typical[0]:.0f} and {typical[1]:.0f} ms."
    )
    print(f"Peak memory: {usual['peak_mb']:.0f} and {large['peak_mb']:.0f} MB.")
    targets.finish()


if __name__ == "__main__":
    main()
