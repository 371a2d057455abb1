"""The Statistics page and the count behind it. With `--here`, on the rows in BATAO_DATA_DIR."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import accumulate, islice, product

from tests.benchmarks.targets import Targets
from tests.support.server import Server

SIZES = (21, 1600, 16_000)  # Speakers. The first is as large as a campaign counted at once gets.
WORDS = 200_000  # In each language.
ZIPF = list(accumulate(1 / rank**1.2 for rank in range(1, WORDS + 1)))
SCRIPTS = {"hi": ("कगचजतदनपबमरलसह", "ािीुेो"), "bn": ("কগচজতদনপবমরলসহ", "ািীুেো")}


def vocabulary(language):
    """Words of three syllables in the language's script, and one in fifty in Latin letters."""
    syllables = map("".join, product(*SCRIPTS[language]))
    spelt = map("".join, islice(product(syllables, repeat=3), WORDS))
    return [f"Word{n}" if n % 50 == 49 else word for n, word in enumerate(spelt)]


def add_findings(campaign):
    """A draft of 130 words a minute, a segment, two turns and a gender for every recording."""
    from django.db import transaction

    from collector.checks.models import Draft, Estimate, Turn
    from collector.recordings.models import Segment

    chance = random.Random(1)
    campaign.consent_versions.update(release_licence="CC BY 4.0")
    campaign.recordings.update(consent=campaign.current_consent())
    campaign.speakers.update(birth_year=2004, birth_month=6)
    words = {language: vocabulary(language) for language in SCRIPTS}
    takes = list(
        campaign.recordings.values_list("pk", "duration_ms", "speaker__gender", "language")
    )
    for start in range(0, len(takes), 10_000):
        rows = {Draft: [], Estimate: [], Segment: [], Turn: []}
        for pk, ms, gender, language in takes[start : start + 10_000]:
            end, cut, x = ms / 1000, chance.uniform(1, 7), chance.random() / 2
            said = chance.choices(words[language], cum_weights=ZIPF, k=ms * 130 // 60_000)
            text = " ".join(said) + "।"
            overlaps = {"caption_overlap": x, "frequent_overlap": x + chance.random() / 2}
            rows[Draft].append(Draft(pk, text=text, pieces=[[0, end, text]], **overlaps))
            rows[Estimate].append(Estimate(pk, gender=gender if pk % 25 else "female"))
            rows[Segment].append(Segment(recording_id=pk, start_s=0, end_s=end))
            for a, b, label in (0, cut + 0.2, "a"), (cut, end, "a" if pk % 10 else "b"):
                rows[Turn].append(Turn(recording_id=pk, start_s=a, end_s=b, label=label))
        with transaction.atomic():
            for model, made in rows.items():
                model.objects.bulk_create(made)


def measure(campaign):
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from collector.jobs import queue
    from collector.jobs.runner import run_job
    from collector.statistics import snapshots
    from collector.statistics.jobs import STATISTICS
    from tests.benchmarks.bench_service import p95, peak_mb

    targets, size = Targets(), f"{campaign.recordings.count():,} recordings"
    snapshots.queue_count(campaign)
    before, started, cpu = peak_mb(os.getpid()), time.perf_counter(), time.process_time()
    run_job(queue.due().get(kind=STATISTICS).pk)
    took = f"{time.perf_counter() - started:.1f} s ({time.process_time() - cpu:.1f} s of CPU)"
    memory = f"{before:.0f} MB before, {peak_mb(os.getpid()):.0f} MB at most"
    targets.expect(snapshots.current(campaign).tables, f"{size}: counted in {took}; {memory}")
    client = Client(HTTP_HOST="localhost")
    client.force_login(campaign.roles.get(kind="coordinator").user)
    for path in "statistics/", "statistics/download/":
        times = []
        for _ in range(21):
            with CaptureQueriesContext(connection) as queries:
                started = time.perf_counter()
                assert client.get(f"/console/{campaign.slug}/{path}").status_code == 200
                times.append((time.perf_counter() - started) * 1000)
        median, slow = statistics.median(times[1:]), p95(times[1:])
        figures = f"{median:.0f} ms, p95 {slow:.0f} ms, {len(queries)} queries"
        targets.expect(slow <= 1000, f"{size}: {path} {figures}")
    targets.finish()


def run(speakers):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder)
        server.python("from django.core.management import call_command; call_command('migrate')")
        server.python("from collector.operations.demo import open_demo; open_demo()")
        # A process each, so that filling does not count towards the peak of memory.
        steps = [f"synthetic {speakers}", "bench_statistics --fill", "bench_statistics --here"]
        commands = [[sys.executable, "-m", *f"tests.benchmarks.{step}".split()] for step in steps]
        return any(subprocess.call(command, env=server.environment) for command in commands)


def main():
    if not sys.argv[1:]:
        return sum(map(run, SIZES))
    from collector.cli.database import start_django

    start_django()
    from collector.campaigns.models import Campaign

    return {"--fill": add_findings, "--here": measure}[sys.argv[1]](Campaign.objects.get())


if __name__ == "__main__":
    sys.exit(main())
