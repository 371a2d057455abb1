"""Voice activity and decoding, on real speech, noise and device files; then duplicates."""

import csv

import numpy as np

from qc.audio.analysis import analyse_samples
from qc.audio.decode import Refused
from qc.audio.levels import frame_powers
from qc.audio.samples import FRAME, FRAMES_PER_S, RATE
from qc.rules import Rules, findings
from tests.benchmarks import duplicate_accuracy
from tests.benchmarks.targets import Targets
from tests.qc.sounds import (
    decoded,
    encoded,
    hiss,
    load,
    louder,
    measure,
    peaking_at,
    rms,
    thump,
    tone,
    under_noise,
)
from tests.support.needs import shared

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


def a_loud_noise_costs_nothing(targets):
    speakers = sorted(shared("speech").glob("crowd*"))
    clips = [peaking_at(load(min(speaker.glob("*.flac"))), -30) for speaker in speakers]
    measured = [measure(clip) for clip in clips]
    clean = np.array([each.voiced_s for each in measured])
    bursts = {
        "white noise": hiss(1) * 3,
        "a thump": thump(),
        "a sneeze": loudest_second("person_sneeze__1-54505-A.ogg"),
        "a bark": loudest_second("dog_bark__2-114587-A.ogg"),
        "dishes": loudest_second("doing_the_dishes.flac"),
    }
    places = {"before": [0] * len(clips), "amid": [middle_pause(each) for each in measured]}
    for name, burst in bursts.items():
        for place, cuts in places.items():
            pairs = zip(clips, cuts, strict=True)
            voiced, inside = np.transpose([around(burst, clip, cut) for clip, cut in pairs])
            change, worst = voiced.sum() / clean.sum() - 1, (voiced / clean - 1).min()
            figure = f"{change:+.1%} voiced, {name} {place} quiet speech (5%); worst {worst:+.0%}"
            figure += f"; {inside.mean():.2f} s of the noise is voiced"
            targets.expect(abs(change) <= 0.05, figure)
    for peak in (-40, -50):
        faint = [peaking_at(clip, peak) for clip in clips]
        voiced = sum(around(bursts["white noise"], clip, 0)[0] for clip in faint)
        change = voiced / sum(measure(clip).voiced_s for clip in faint) - 1
        print(f"       {change:+.1%} voiced, white noise before speech that peaks at {peak} dBFS")


def around(burst, clip, cut):
    """Voiced seconds outside a burst put into a clip, and inside: a sum would hide a loss."""
    measured = measure(np.insert(clip, cut, burst))
    spans = np.reshape(measured.speech, (-1, 2)).clip(cut / RATE, (cut + len(burst)) / RATE)
    inside = np.diff(spans).sum()
    return measured.voiced_s - inside, inside


def loudest_second(name):
    noise = load(shared("noise") / name)
    start = FRAME * np.convolve(frame_powers(noise), np.ones(FRAMES_PER_S), "valid").argmax()
    return peaking_at(noise[start : start + RATE], -1)


def middle_pause(measured):
    """The sample at which the stretch of speech nearest the middle ends."""
    ends = [end for _, end in measured.speech]
    return round(RATE * min(ends, key=lambda end: abs(end - measured.duration_s / 2)))


def agreement_with_labels():
    turns = [line.split() for line in (shared("meetings") / "turns.rttm").read_text().splitlines()]
    counted, labelled = set(), set()
    for _, name, _, start, length, *_ in turns:
        labelled |= frames(name, float(start), float(start) + float(length))
    for path in shared("meetings").glob("*.flac"):
        imported = analyse_samples(load(path), Rules().for_imports())
        for start, end in imported.measurements.speech:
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
    a_loud_noise_costs_nothing(targets)
    agreement_with_labels()
    decoding(targets)
    duplicate_accuracy.run(targets, clips)
    targets.finish()
