"""Parquet, drafts, the original rate and rebuilding, as commands at two sizes.

Parquet is timed beside the way in which `datasets` writes a shard for the hub.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from collector.cli.database import open_database
from tests.benchmarks.targets import Targets

SIZES = [int(size) for size in sys.argv[1:]] or [200, 2000]
TAKES_EACH, CLIPS_A_VIDEO = 24, 10
BATAO = [sys.executable, "-c", "from collector.cli.main import main; main()"]
WITH_DATASETS = """
import sys, datasets
from datasets.table import embed_table_storage
loaded = datasets.load_dataset("audiofolder", data_dir=sys.argv[1], cache_dir=sys.argv[2])
for name, split in loaded.items():
    embedded = split.with_format("arrow").map(embed_table_storage, batched=True, batch_size=100)
    embedded.to_parquet(f"{sys.argv[2]}/{name}.parquet")
"""
# A child inherits the peak memory of the process that forks it, so a small one does that.
MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)
"""


def cost(*command):
    """Return a command's CPU seconds and peak megabytes."""
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "USE_TORCH": "0"}
    measured = [sys.executable, "-c", MEASURED, *map(str, command)]
    done = subprocess.run(measured, env=offline, capture_output=True, text=True, check=False)
    assert not done.returncode, done.stderr
    return tuple(map(float, done.stdout.split()))


def grow(campaign, count, original, seconds):
    from django.core.files.base import ContentFile
    from django.db import transaction

    from collector.core.storage import files
    from tests.support.releases import make_speaker, make_take

    digest = hashlib.sha256(original).hexdigest()
    with transaction.atomic():
        for number in range(count):
            if number % TAKES_EACH == 0:
                speaker = make_speaker(campaign)
            take = make_take(speaker, seconds, "a dog runs along the beach " * 6, sha256=digest)
            files.save(take.original_name, ContentFile(original))


def list_videos(site, folder, clips):
    """Write a release of ids, with a clip for each of the first seconds of every video."""
    from collector.ingest.media.downloader import Downloader
    from collector.ingest.media.videos import identify

    folder.mkdir()
    (folder / "withdrawn.txt").touch()
    with (folder / "without_audio.jsonl").open("w") as table, Downloader(lambda: None, 0) as asker:
        for video in range(clips // CLIPS_A_VIDEO):
            address = site.video(f"v{video}", 1)
            source = identify(asker.look_up(address), address).media_id
            for clip in range(CLIPS_A_VIDEO):
                row = {"id": f"s{video:012x}-r{video:09d}-{clip:04d}", "source": source}
                row |= {"source_address": address, "recording_start_s": clip, "duration_s": 1}
                print(json.dumps(row), file=table)


def main(scratch):
    os.environ["BATAO_DATA_DIR"] = str(scratch / "data")
    open_database()
    from tests.collector.ingest.media.site import RATE, MediaSite, samples
    from tests.support import clips
    from tests.support.factories import make_campaign
    from tests.support.releases import licensed

    targets, campaign, out = Targets(), licensed(make_campaign()), scratch / "out"
    seconds, peaks = len(samples(1)) / RATE, []
    export = [*BATAO, "export", campaign.slug, "--out", out / "written", "--format"]
    for size in SIZES:
        grow(campaign, size - campaign.recordings.count(), clips.speech(1), seconds)
        costs = {}
        with MediaSite() as site:
            list_videos(site, ids := scratch / f"ids-{size}", size)
            for name, command in {
                "parquet, draft": [*export, "parquet", "--draft"],
                "parquet": [*export, "parquet"],
                "parquet, original rate": [*export, "parquet", "--rate", "original"],
                "rebuild": [*BATAO, "rebuild", ids, "--out", out, "--pause", 0],
                "huggingface": [*export, "huggingface"],
            }.items():
                shutil.rmtree(out, ignore_errors=True)
                costs[name] = cost(*command)
        costs["datasets"] = cost(sys.executable, "-c", WITH_DATASETS, out / "written", out / "its")
        for name, (cpu_s, peak_mb) in costs.items():
            print(f"       {size:,} clips, {name}: {cpu_s:.1f} s of CPU, {peak_mb:.0f} MB")
        ratio = costs["parquet"][0] / costs["datasets"][0]
        targets.expect(ratio <= 1, f"parquet takes {ratio:.2f} of the time of datasets (at most 1)")
        peaks.append(costs["parquet"][1])
    targets.expect(
        peaks[-1] <= 1.25 * peaks[0],
        f"parquet's peak grows from {peaks[0]:.0f} to {peaks[-1]:.0f} MB (by a quarter at most), "
        f"with takes of {seconds:.0f} s",
    )
    targets.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
