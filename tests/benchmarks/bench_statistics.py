"""Statistics, the count behind them, and a gold set's preview, in a field campaign.

With `--here`, on the rows in BATAO_DATA_DIR.
"""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import accumulate, islice, product

from tests.benchmarks import field_campaign
from tests.benchmarks.targets import Targets
from tests.support.server import BATAO, Server

TARGET_MS = 200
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


def timed(name, send, targets, miss=None):
    from tests.benchmarks.bench_service import p95

    times, cpu = [], []
    for _ in range(21):
        started = time.perf_counter(), time.process_time()
        assert send().status_code == 200
        times.append((time.perf_counter() - started[0]) * 1000)
        cpu.append((time.process_time() - started[1]) * 1000)
    wall, used = (f"{statistics.median(it[1:]):.0f} / {p95(it[1:]):.0f} ms" for it in (times, cpu))
    figure, slowest = f"{name}: median / p95 {wall} ({used} of CPU)", p95(times[1:])
    targets.expect(slowest <= TARGET_MS, figure, name=miss, value=slowest)


def measure(campaign):
    from django.test import Client

    import collector.wsgi  # noqa: F401 - starts up as the server does
    from collector.jobs import queue
    from collector.jobs.runner import run_job
    from collector.statistics import snapshots
    from collector.statistics.jobs import STATISTICS
    from tests.benchmarks.bench_service import peak_mb

    targets, size = Targets(), f"{campaign.recordings.count():,} recordings"
    client = Client(HTTP_HOST="localhost")
    client.force_login(campaign.roles.get(kind="coordinator").user)
    page, api = f"/console/{campaign.slug}/", f"/api/v1/campaigns/{campaign.slug}/"
    miss = f"a gold set's preview among {campaign.recordings.count():,}"
    for by in ["gender"], ["spoken-language", "district"]:
        clips = min(500, campaign.speakers.count())
        plan = {"name": "another", "size": clips, "by": by, "minimum": 0, "seed": 1}
        form = partial(client.post, f"{page}transcripts/gold/", plan)
        timed(f"{size}: gold preview by {', '.join(by)}", form, targets, miss)
    script = partial(client.post, f"{api}gold-sets/preview", plan, content_type="application/json")
    timed(f"{size}: the same in the API", script, targets, miss)

    snapshots.forget(campaign)
    for query in "", "?language=bn":
        timed(
            f"{size}: first visit{query}", partial(client.get, f"{page}statistics/{query}"), targets
        )

    snapshots.queue_count(campaign)
    before, started, cpu = peak_mb(os.getpid()), time.perf_counter(), time.process_time()
    run_job(queue.due().get(kind=STATISTICS).pk)
    took = f"{time.perf_counter() - started:.1f} s ({time.process_time() - cpu:.1f} s of CPU)"
    memory = f"{before:.0f} MB before, {peak_mb(os.getpid()):.0f} MB at most"
    targets.expect(snapshots.current(campaign).tables, f"{size}: counted in {took}; {memory}")
    files = f"{page}statistics/download/"
    for url in f"{page}statistics/", f"{api}statistics", files, f"{files}?file=statistics.xlsx":
        timed(f"{size}: {url}", partial(client.get, url), targets)

    subprocess.run([BATAO, "statistics", campaign.slug], check=True, stdout=subprocess.DEVNULL)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{size}: batao statistics, {used.ru_utime + used.ru_stime:.1f} s of CPU")
    targets.finish()


def run(speakers):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder)
        server.python("from django.core.management import call_command; call_command('migrate')")
        server.python("from collector.operations.demo import open_demo; open_demo()")
        path = field_campaign.write(server.folder, "demo")
        subprocess.check_output([BATAO, "campaign", "apply", path], env=server.environment)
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
