"""A WAV release against copying and hashing the same files, and its memory as it grows."""

import hashlib
import os
import shutil
import statistics
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from collector.cli.database import open_database
from tests.benchmarks.targets import Targets

RECORDINGS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
# SPIRE-SIES: 170 hours in about 38,000 recordings, from 1,600 speakers.
SECONDS, TAKES_EACH = 16, 24
ROUNDS = 3


def grow(campaign, count, seconds):
    from django.db import transaction

    from tests.support.releases import make_speaker, make_take

    with transaction.atomic():
        for number in range(count):
            if number % TAKES_EACH == 0:
                speaker = make_speaker(campaign)
            make_take(speaker, seconds, "a dog runs along the beach with a red ball " * 4)


def copy_and_hash(campaign, folder):
    """One pass: each file is read once, for both."""
    from django.core.files.storage import default_storage

    folder.mkdir()
    paths = [Path(default_storage.path(take.working_name)) for take in campaign.recordings.all()]
    started = time.perf_counter()
    for path in paths:
        data = path.read_bytes()
        hashlib.sha256(data).hexdigest()
        (folder / path.name).write_bytes(data)
    return time.perf_counter() - started


def release(campaign, folder):
    from tests.support.releases import export

    started = time.perf_counter()
    export(campaign, folder)
    return time.perf_counter() - started


def peak_mb(campaign, folder):
    tracemalloc.start()
    release(campaign, folder)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    shutil.rmtree(folder)
    return peak


def main(scratch):
    os.environ["BATAO_DATA_DIR"] = str(scratch / "data")
    open_database()
    from tests.support.factories import make_campaign
    from tests.support.releases import licensed

    targets, campaign, out = Targets(), licensed(make_campaign()), scratch / "out"
    grow(campaign, RECORDINGS, SECONDS)
    times = {copy_and_hash: [], release: []}
    for _ in range(ROUNDS):
        for run, taken in times.items():
            taken.append(run(campaign, out))
            shutil.rmtree(out)
    copied, released = map(statistics.median, times.values())
    targets.expect(
        released <= 2 * copied,
        f"{RECORDINGS:,} recordings of {SECONDS} s: released in {released:.2f} s, copied and "
        f"hashed in {copied:.2f} s: {released / copied:.2f} times as long (at most 2)",
    )
    small = peak_mb(campaign, out)
    grow(campaign, 3 * RECORDINGS, 1)
    grow(campaign, 1, 1800)
    large = peak_mb(campaign, out)
    targets.expect(
        large <= small + 5,
        f"peak Python memory: {small:.1f} MB, and {large:.1f} MB with four times the recordings "
        "and one of 30 minutes (at most 5 MB more)",
    )
    targets.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
