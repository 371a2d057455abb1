"""`batao ingest` beside `batao check`, on the same short files and cores, start-up included."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from qc.audio.analysis import warm_up
from qc.audio.samples import RATE
from tests.benchmarks.browser_takes import real_speech
from tests.benchmarks.targets import Targets, cpu_seconds
from tests.support.clips import wav
from tests.support.server import BATAO, Server

SECONDS = 4
CAMPAIGN = """
from django.core.management import call_command
call_command("migrate", verbosity=0)
from collector.campaigns.configuration import create_campaign
create_campaign("bench", "Bench", {"text": "I agree."})
"""


def write_collection(folder, count):
    """Real speech in half seconds, each from another place and at another speed: no copies."""
    speech, chance, length = real_speech(), np.random.default_rng(0), RATE // 2

    def piece():
        start = chance.integers(len(speech) - 2 * length)
        places = np.arange(length) * chance.uniform(0.8, 1.25)
        return np.interp(places, np.arange(2 * length), speech[start : start + 2 * length])

    with (folder / "metadata.csv").open("w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["file_name", "speaker", "gender", "text"])
        for number in range(count):
            samples = np.concatenate([piece() for _ in range(2 * SECONDS)])
            (folder / f"{number}.wav").write_bytes(wav(samples))
            sheet.writerow([f"{number}.wav", f"s{number // 24}", "female", f"Sentence {number}."])
    os.sync()  # Or the first command to flush a file would pay for these.


def timed(name, arguments, environment):
    cpu_before, before = cpu_seconds(), time.perf_counter()
    output = subprocess.check_output([BATAO, name, *arguments, "--json"], env=environment)
    cpu, wall = cpu_seconds() - cpu_before, time.perf_counter() - before
    print(f"batao {name}: {wall:.1f} s on the clock, {cpu:.1f} s of CPU")
    return output, wall


def compare(targets, count):
    with tempfile.TemporaryDirectory() as temporary:
        (folder := Path(temporary, "collection")).mkdir()
        write_collection(folder, count)
        unstarted = Server(temporary)
        unstarted.python(CAMPAIGN)
        checked, check_s = timed("check", [folder], unstarted.environment)
        options = [folder, "--campaign", "bench", "--licence", "CC0-1.0"]
        summary, ingest_s = timed("ingest", options, unstarted.environment)
        assert len(checked.splitlines()) == json.loads(summary)["with_text"] == count
    ratio = ingest_s / check_s
    figure = f"{count:,} files of {SECONDS} s: {ratio:.2f} times as long as check (at most 1.5)"
    targets.expect(ratio <= 1.5, figure)


if __name__ == "__main__":
    targets = Targets()
    warm_up()
    for count in map(int, sys.argv[1:] or [10_000]):
        compare(targets, count)
    targets.finish()
