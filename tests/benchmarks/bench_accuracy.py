"""Voice activity and decoding, on real speech, noise and device files; then duplicates."""

import csv

import numpy as np

from qc.audio.decode import Refused
from qc.audio.samples import FRAMES_PER_S, RATE
from qc.rules import Rules, findings
from tests.benchmarks import duplicate_accuracy
from tests.benchmarks.targets import Targets
from tests.needs import shared
from tests.qc.sounds import decoded, encoded, hiss, load, louder, measure, rms, tone, under_noise

STEADY_NOISES = ("exercise_bike", "blanket-city", "blanket-rain", "blanket-train", "blanket-wind")


def voiced_share(measured):
    return sum(each.voiced_s for each in measured) / sum(each.duration_s for each in measured)


def noise_is_not_paid(targets, noises):
    measured = [measure(noise) for noise in noises]
    share = voiced_share(measured)
    targets.expect(share <= 0.01, f"{share:.2%} of {len(noises)} noise clips is voiced (1%)")
    paid = sum(m.voiced_s for m in measured if not any(f.holds for f in findings(m, Rules())))
    targets.expect(paid == 0, f"{paid} s of noise would be credited (0)")
    for path in sorted(shared("voices-nearby").iterdir()):
        print(f"       {voiced_share([measure(load(path))]):.0%} of {path.name} is voiced")


def speech_keeps_its_seconds(targets, clips, noises):
    versions = {
        "30 dB quieter": (louder(clip, -30) for clip in clips),
        "at 5 dB, each noise in turn": (
            under_noise(clip, noises[n % len(noises)], 5) for n, clip in enumerate(clips)
        ),
    }
    steady = {name: load(shared("noise") / f"{name}.flac") for name in STEADY_NOISES}
    for name, noise in {"white noise": hiss(30), **steady}.items():
        versions[f"at 5 dB, {name}"] = [under_noise(clip, noise, 5) for clip in clips]
    clean = np.array([measure(clip).voiced_s for clip in clips])
    for name, altered in versions.items():
        voiced = np.array([measure(clip).voiced_s for clip in altered])
        change = voiced.sum() / clean.sum() - 1
        close = np.count_nonzero(np.abs(voiced / clean - 1) <= 0.05)
        figure = f"{change:+.1%} voiced {name} (5%); {close} of {len(clips)} clips within 5%"
        targets.expect(abs(change) <= 0.05, figure)


def agreement_with_labels():
    turns = [line.split() for line in (shared("meetings") / "turns.rttm").read_text().splitlines()]
    counted, labelled = set(), set()
    for _, name, _, start, length, *_ in turns:
        labelled |= frames(name, float(start), float(start) + float(length))
    for path in shared("meetings").glob("*.flac"):
        for start, end in measure(load(path)).speech:
            counted |= frames(path.stem, start, end)
    both = len(counted & labelled)
    print(
        f"       meetings: precision {both / len(counted):.2f}, recall {both / len(labelled):.2f}"
    )


def frames(name, start, end):
    return {(name, n) for n in range(round(start * FRAMES_PER_S), round(end * FRAMES_PER_S))}


def decoding(targets):
    errors = []
    with (shared("devices") / "expected.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            try:
                seconds = len(load(shared("devices") / row["file"])) / RATE
            except Refused:
                seconds = 0
            errors.append(abs(seconds - float(row["seconds"])))
    worst = max(errors)
    targets.expect(worst <= 0.1, f"{len(errors)} device files within {worst:.3f} s (0.1)")
    for rate in (22_050, 44_100, 48_000):
        high = tone(10_000, 2, rate)
        left = decoded(encoded(high, rate=rate, source_rate=rate))
        down = 20 * np.log10(rms(high) / max(rms(left[100:-100]), 12**-0.5))
        targets.expect(
            down >= 60, f"10 kHz sampled at {rate} Hz is {down:.0f} dB down or more (60)"
        )


if __name__ == "__main__":
    targets = Targets()
    clips = [load(path) for path in sorted(shared("speech").glob("*/*.flac"))]
    noises = [load(path) for path in sorted(shared("noise").iterdir())]
    noise_is_not_paid(targets, noises)
    speech_keeps_its_seconds(targets, clips, noises)
    agreement_with_labels()
    decoding(targets)
    duplicate_accuracy.run(targets, clips)
    targets.finish()
