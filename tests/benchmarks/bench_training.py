"""`batao train` on read Malayalam: errors on three held-out speakers, cost, and drafting speed.

Settings were chosen on the ten other speakers. It takes about 40 minutes of CPU.
"""

import csv
import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

import jiwer
import numpy as np

from qc.audio.samples import RATE
from qc.scoring.normalisation import normalise
from qc.speech.transcription import DEFAULT_MODEL, prepare, transcribe
from tests.benchmarks import texts
from tests.benchmarks.bench_transcripts import clip_of
from tests.benchmarks.targets import Targets, cpu_seconds
from tests.qc.models import train_extra
from tests.qc.sounds import load
from tests.support.needs import SHARED
from tests.support.server import BATAO, Server

HELD_OUT = ("ml16", "ml18", "ml19")
RECIPE_CLIPS = 24  # Whisper's decoder is too slow for all of them.
DOUBTFUL = 0.6
BATCH = 8  # As in the deep lane.
CAMPAIGN = """
from django.core.management import call_command
call_command("migrate", verbosity=0)
from collector.campaigns.configuration import create_campaign
create_campaign("bench", "Bench", {"text": "I agree."}, {"ml": "Malayalam"})
"""
SPLITS = f"""
from collector.campaigns.models import Speaker
for speaker in Speaker.objects.all():
    split = "test" if speaker.imported_as.endswith({HELD_OUT}) else "train"
    speaker.campaign.voices.create(speaker=speaker, split=split)
print(speaker.campaign.voices.filter(split="test").count())
"""


def audio_of(row):
    return load(SHARED / "malayalam" / row["file"])


def train(folder, rows):
    """Ingest these rows and run the command. Return the model's folder, its CPU s and its GB."""
    (collection := folder / "collection").mkdir(parents=True)
    with (collection / "metadata.csv").open("w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["file_name", "speaker", "text"])
        for number, row in enumerate(rows):
            (collection / f"{number}.opus").write_bytes(
                (SHARED / "malayalam" / row["file"]).read_bytes()
            )
            sheet.writerow([f"{number}.opus", row["speaker"], row["text"]])
    server = Server(folder)
    server.python(CAMPAIGN)
    ingest = [BATAO, "ingest", collection, "--campaign", "bench", "--licence", "CC0"]
    subprocess.run(ingest, env=server.environment, check=True, capture_output=True)
    assert server.python(SPLITS) == str(len(HELD_OUT))
    command = [BATAO, "train", "bench", "--yes", "--out", folder / "model"]
    with subprocess.Popen(command, env=server.environment, stderr=subprocess.DEVNULL) as process:
        _pid, status, used = os.wait4(process.pid, 0)
    assert status == 0
    return folder / "model", used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9


def drafted(model, clips):
    """Return the drafts, and how many times real time they came."""
    transcribe(clips[:1], str(model), "ml")
    started = cpu_seconds()
    batches = (clips[at : at + BATCH] for at in range(0, len(clips), BATCH))
    drafts = [draft for batch in batches for draft in transcribe(batch, str(model), "ml")]
    return drafts, sum(len(clip.samples) for clip in clips) / RATE / (cpu_seconds() - started)


def errors(rows, drafts):
    said, written = [normalise(r["text"]) for r in rows], [normalise(d.text) for d in drafts]
    return 100 * jiwer.cer(said, written), 100 * jiwer.wer(said, written)


def doubts(rows, drafts):
    words = np.array(
        [
            (confidence < DOUBTFUL, word not in normalise(row["text"]).split())
            for row, draft in zip(rows, drafts, strict=True)
            for _start, _end, word, confidence in draft.words
        ]
    )
    marked, wrong = words.T
    print(
        f"       {marked.mean():.0%} of words are marked doubtful: {wrong[marked].mean():.0%} of "
        f"those are wrong, and {wrong[~marked].mean():.0%} of the others"
    )


def fast_enough(targets, speech, speed):
    figure = f"{speech}: {speed:.1f} times real time (at least 30)"
    targets.expect(speed >= 30, figure, name=f"a trained model's speed on {speech}", value=speed)


def drafting(targets, model, speed):
    fast_enough(targets, "read Malayalam", speed)
    takes = [clip_of(load(SHARED / "vaani" / row["file"])) for row in texts.index("vaani")[:40]]
    fast_enough(targets, "picture descriptions", drafted(model, takes)[1])
    files = [it for it in sorted((SHARED / "noise").iterdir()) if it.suffix not in (".md", ".tsv")]
    drafts = transcribe([clip_of(load(file)) for file in files], str(model), "ml")
    written = [file.name for file, draft in zip(files, drafts, strict=True) if draft.text]
    targets.expect(not written, f"noise: words for {len(written)} of {len(files)} clips {written}")


def usual_recipe(cpu_s, learnt, rows, ours, out):
    from tests.benchmarks.usual_recipe import train_for

    seen = train_for(cpu_s, [(audio_of(row), row["text"]) for row in learnt], "ml", out)
    drafts = transcribe([clip_of(audio_of(row)) for row in rows], str(out), "ml")
    print(
        f"       the usual recipe after {cpu_s:.0f} CPU s and {seen} clips: "
        f"CER {errors(rows, drafts)[0]:.1f} on {len(rows)} clips, with "
        f"{sum(bool(it.fault) for it in drafts)} thrown away; Batao has {errors(rows, ours)[0]:.1f}"
    )


def main():
    train_extra()
    prepare(DEFAULT_MODEL)
    targets, rows = Targets(), texts.index("malayalam")
    random.Random(0).shuffle(rows)
    held_out = [row for row in rows if row["speaker"] in HELD_OUT]
    others = [row for row in rows if row["speaker"] not in HELD_OUT]
    clips = [clip_of(audio_of(row)) for row in held_out]
    so_far = np.cumsum([float(row["seconds"]) for row in others]) / 60

    def trained_on(minutes):
        learnt = others[: np.searchsorted(so_far, minutes, "right")]
        model, cpu_s, peak_gb = train(Path(scratch, str(minutes)), learnt + held_out)
        drafts, speed = drafted(model, clips)
        cer, wer = errors(held_out, drafts)
        card = json.loads((model / "training.json").read_text())
        print(
            f"       {card['learnt']['minutes']} min: CER {cer:.1f}, WER {wer:.1f} on "
            f"{len(clips)} clips, after {cpu_s:.0f} CPU s in {peak_gb:.2f} GB",
            flush=True,
        )
        return model, cpu_s, peak_gb, drafts, speed

    with tempfile.TemporaryDirectory() as scratch:
        model, cpu_s, peak_gb, drafts, speed = trained_on(so_far[-1])
        cer = errors(held_out, drafts)[0]
        targets.expect(cer <= 15, f"CER {cer:.1f} (at most 15, and 10 is the aim)")
        targets.expect(cpu_s <= 900, f"{cpu_s / 60:.1f} CPU minutes (at most 15)")
        targets.expect(peak_gb <= 3, f"{peak_gb:.2f} GB (at most 3)")
        doubts(held_out, drafts)
        drafting(targets, model, speed)
        for minutes in (30, 10):
            trained_on(minutes)
        some = held_out[:RECIPE_CLIPS], drafts[:RECIPE_CLIPS]
        usual_recipe(cpu_s, others, *some, Path(scratch, "recipe"))
    targets.finish()


if __name__ == "__main__":
    main()
