"""`batao ingest` beside `batao check`, on the same short files and cores, start-up included.

Then the memory that it takes to read and plan a large collection, without the work on its audio.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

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
PLAN = """
import time
from pathlib import Path
from collector.campaigns.models import Campaign
from collector.ingest import layouts, plan, sources
campaign, summary, start = Campaign.objects.get(), plan.Summary(), time.process_time()
items = plan.gather(campaign, layouts.read({folder!r})[1], "", "", summary)
source = sources.source_for(campaign, sources.SourceDetails(Path({folder!r}), "CC0-1.0"), items)
planned = sum(map(len, plan.make_tasks(source, items, summary)))
peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(planned, time.process_time() - start, int(peak) / 1000)
"""
ROWS = (38_000, 380_000)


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


def rows_of(count):
    for number in range(count):
        text = f"यह वाक्य संख्या {number} है, और इसमें कुछ शब्द और भी हैं।"
        yield {"file": f"{number}.wav", "speaker": f"s{number // 24}", "age": "18-30", "text": text}


def write_sheet(folder, count):
    with (folder / "metadata.csv").open("w", newline="") as file:
        sheet = csv.DictWriter(file, ["file", "speaker", "age", "text"])
        sheet.writeheader()
        for row in rows_of(count):
            (folder / row["file"]).touch()
            sheet.writerow(row)


def write_shards(folder, count):
    rows = (it | {"audio": {"bytes": os.urandom(500), "path": it["file"]}} for it in rows_of(count))
    for number, some in enumerate(iter(lambda: list(islice(rows, 5000)), [])):
        path = folder / f"train-{number:05d}.parquet"
        pq.write_table(pa.Table.from_pylist(some), path, row_group_size=100)


def planning(targets, write):
    peaks = []
    for count in ROWS:
        with tempfile.TemporaryDirectory() as temporary:
            (folder := Path(temporary, "collection")).mkdir()
            write(folder, count)
            (unstarted := Server(temporary)).python(CAMPAIGN)
            printed = unstarted.python(PLAN.format(folder=str(folder)))
        planned, cpu_s, peak_mb = map(float, printed.split()[-3:])
        assert planned == count
        print(f"{write.__name__}, {count:,} rows: {cpu_s:.1f} s of CPU, {peak_mb:.0f} MB")
        peaks.append(peak_mb)
    growth = peaks[-1] / peaks[0]
    targets.expect(
        growth <= 1.1, f"ten times the rows: {growth:.2f} times the memory (at most 1.1)"
    )


if __name__ == "__main__":
    targets = Targets()
    warm_up()
    for count in map(int, sys.argv[1:] or [10_000]):
        compare(targets, count)
    for write in (write_sheet, write_shards):
        planning(targets, write)
    targets.finish()
