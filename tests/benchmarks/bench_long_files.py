"""The peak memory of `batao ingest` and `batao check` on one file of 10 minutes and of 3 hours."""

import os
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

import numpy as np

from qc.audio.analysis import warm_up
from qc.audio.samples import RATE
from tests.benchmarks.bench_ingest import CAMPAIGN
from tests.benchmarks.browser_takes import real_speech
from tests.benchmarks.targets import Targets
from tests.support.server import BATAO, Server

MOST_GROWTH = 1.5  # for 18 times the audio
# A process inherits the peak of the one that starts it, so a small one stands between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss / 1024, used.ru_utime + used.ru_stime)
"""


def write_talk(path, minutes):
    """Real speech in seconds, each from another place and at another speed: nothing repeats."""
    speech, chance = real_speech(), np.random.default_rng(minutes)
    with wave.open(os.fspath(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        for _ in range(minutes * 60):
            start = chance.integers(len(speech) - 2 * RATE)
            places = np.arange(RATE) * chance.uniform(0.8, 1.25)
            second = np.interp(places, np.arange(2 * RATE), speech[start : start + 2 * RATE])
            file.writeframesraw(second.astype("<i2").tobytes())


def peaks(minutes):
    with tempfile.TemporaryDirectory() as temporary:
        (folder := Path(temporary, "collection")).mkdir()
        write_talk(folder / "talk.wav", minutes)
        unstarted = Server(temporary)
        unstarted.python(CAMPAIGN)
        ingest = ["ingest", folder, "--campaign", "bench", "--licence", "CC0-1.0"]
        found = {}
        for arguments in (["check", folder, "--no-limits"], ingest):
            command = [sys.executable, "-c", MEASURE, BATAO, *arguments]
            output = subprocess.check_output(command, env=unstarted.environment)
            peak_mb, cpu_s = map(float, output.split())
            found[arguments[0]] = peak_mb
            print(f"{arguments[0]}, {minutes} min: {peak_mb:.0f} MB, {cpu_s:.1f} s of CPU")
        return found


if __name__ == "__main__":
    targets = Targets()
    warm_up()
    short, long = peaks(10), peaks(180)
    for name in short:
        growth = long[name] / short[name]
        figure = f"batao {name}: 3 hours take {growth:.2f} times the memory of 10 minutes"
        targets.expect(growth <= MOST_GROWTH, f"{figure} (at most {MOST_GROWTH})")
    targets.finish()
