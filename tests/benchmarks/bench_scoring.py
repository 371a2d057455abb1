"""`batao evaluate` beside jiwer and pyannote.metrics, and the Scores page. `--small` is a trial."""

import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.targets import Targets
from tests.support.server import Server

chance = random.Random(1)
SYLLABLES = [letter + sign for letter in "কখগচজটতদনপবমরলসহ" for sign in ["", *"ািুে"]]
WORDS = ["".join(chance.choices(SYLLABLES, k=chance.randint(1, 4))) for _ in range(5000)]


def sentence():
    return " ".join(chance.choices(WORDS, k=36)) + "।"


def misheard(text, share=0.2):
    return " ".join(chance.choice(WORDS) if chance.random() < share else w for w in text.split())


def text_files(clips):
    said = [sentence() for _ in range(clips)]
    sides = said, map(misheard, said)
    return ["".join(f"u{n} {text}\n" for n, text in enumerate(side)) for side in sides]


def rttm_files(recordings):
    line = "SPEAKER f{} 1 {:.3f} {:.3f} <NA> <NA> v{} <NA> <NA>\n"
    places = [(file, turn) for file in range(recordings) for turn in range(200)]
    return [
        "".join(
            line.format(file, 3 * turn + chance.random(), chance.uniform(1, 4), turn % voices)
            for file, turn in places
        )
        for voices in (4, 6)
    ]


def commands(targets, folder, label, suffix, texts, runs):
    paths = [Path(folder, side + suffix) for side in ("reference", "hypothesis")]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    ours = [Path(sys.executable).with_name("batao"), "evaluate", "--json"]
    ours += ["--reference", paths[0], "--hypothesis", paths[1]]
    theirs = [sys.executable, "-Wignore", Path(__file__).with_name("scoring_baselines.py"), *paths]
    times, results = ([], []), [{}, {}]
    for _ in range(runs):
        for side, command in enumerate([ours, theirs]):
            started = time.perf_counter()
            results[side] = json.loads(subprocess.check_output(command))
            times[side].append(time.perf_counter() - started)
    own, other = map(statistics.median, times)
    same = all(math.isclose(results[0][key], value) for key, value in results[1].items())
    figures = f"{own:.2f} s against {other:.2f} s ({other / own:.1f}x); same result: {same}"
    targets.expect(same and other >= 2 * own, f"{label}: {figures}")


def fill(campaign, clips):
    """Verified transcripts of 16.6 s, from 24 clips a speaker, and two systems' files."""
    from collector.recordings.models import Recording, public_id
    from collector.transcripts.models import Transcript
    from collector.transcripts.scoring.systems import add_file
    from tests.support.factories import make_staff
    from tests.support.releases import make_speaker
    from tests.support.transcripts import document, segment

    def three_segments(text):
        words = text.split()
        thirds = (" ".join(words[n * 12 : n * 12 + 12]) for n in range(3))
        return document(*(segment(n, n * 3000, n * 3000 + 2900, t) for n, t in enumerate(thirds)))

    user, batch = make_staff(campaign, "coordinator"), campaign.transcript_batches.create(name="A")
    shared = {"campaign": campaign, "batch": batch, "transcriber": user, "state": "verified"}
    said = {}
    for start in range(0, clips, 24):
        speaker = make_speaker(campaign, chance.choice(["female", "male"]))
        takes = Recording.objects.bulk_create(
            Recording(
                campaign=campaign, speaker=speaker, size=1, duration_ms=chance.randint(9000, 24_200)
            )
            for _ in range(min(24, clips - start))
        )
        said |= {take.pk: sentence() for take in takes}
        drafted = {"model": "openai/whisper-small", "turns": [[0.2, 8.5, 0]]}
        Transcript.objects.bulk_create(
            Transcript(
                recording=take,
                document=three_segments(said[take.pk]),
                baseline=drafted | {"document": three_segments(misheard(said[take.pk]))},
                **shared,
            )
            for take in takes
        )
    for name, share in ("whisper-small", 0.2), ("conformer", 0.1):
        lines = (f"{public_id(pk)} {misheard(text, share)}\n" for pk, text in said.items())
        add_file(campaign, user, name, "".join(lines).encode())
    return user


def page(targets, clips):
    from collector.cli.database import open_database

    open_database()
    from django.test import Client

    import collector.wsgi  # noqa: F401 - starts up as the server does
    from tests.benchmarks.bench_service import p95
    from tests.support.factories import make_campaign, run_jobs

    client, campaign = Client(HTTP_HOST="localhost"), make_campaign()
    client.force_login(fill(campaign, clips))

    def get():
        started = time.perf_counter()
        text = client.get(f"/console/{campaign.slug}/scores/").text
        return (time.perf_counter() - started) * 1000, text

    first, started = get()[0], time.perf_counter()
    run_jobs(["slow"])
    counted = f"first opened in {first:.0f} ms, counted in {time.perf_counter() - started:.1f} s"
    times, texts = zip(*(get() for _ in range(21)), strict=True)
    figures = f"then {statistics.median(times[1:]):.0f} ms, p95 {p95(times[1:]):.0f} ms"
    met = "<del>" in texts[-1] and max(first, p95(times[1:])) <= 200
    targets.expect(met, f"page, {clips:,} transcripts, three systems: {counted}; {figures}")


def main():
    targets, scale = Targets(), 1 if "--small" in sys.argv else 10
    if "--page" in sys.argv:
        page(targets, int(sys.argv[-1]))
        targets.finish()
    with tempfile.TemporaryDirectory() as folder:
        runs = 1 if scale == 1 else 5
        for size in 20, 5000 * scale:
            commands(targets, folder, f"jiwer, {size:,} clips", ".txt", text_files(size), runs)
        for size in 1, 14 * scale:
            label = f"pyannote.metrics, {size * 200:,} turns"
            commands(targets, folder, label, ".rttm", rttm_files(size), runs)
    for clips in 500 * scale, 5000 * scale:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", __spec__.name, "--page", str(clips)]
            targets.missed += subprocess.call(command, env=Server(folder).environment)
    targets.finish()


if __name__ == "__main__":
    main()
