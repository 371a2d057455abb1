"""Gender, one voice on several accounts, second voices and turns, on shared/data; and their cost.

Speakers are parted into folds, and each is scored with thresholds chosen on the others.
Lines marked "as shipped" use the product's own thresholds, which have seen the speakers of
speech/ and learners/. BATAO_VOICE_MODEL names another speaker model to measure.
"""

import numpy as np

from qc.audio.samples import RATE
from qc.speech import gender, quality
from qc.speech.voices import analyse_voice, prepare
from tests.benchmarks import (
    gender_accuracy,
    same_voice_accuracy,
    simulated_campaigns,
    take_matching_accuracy,
    turn_accuracy,
    voice_data,
)
from tests.benchmarks.second_voices import TAKE_S, long_takes
from tests.benchmarks.targets import Targets, cpu_seconds
from tests.benchmarks.voice_data import MODEL
from tests.qc.sounds import hiss, under_noise

BUDGET = 0.018  # what is left of 20 times real time beside Whisper, with a little to spare
FULL_ACCOUNTS_S = 300


def cost(clips):
    """CPU seconds for each second of audio: the total, and its parts in words."""
    spent = np.zeros(3)
    for clip in clips:
        started = cpu_seconds()
        voice = analyse_voice(clip, MODEL)
        heard = cpu_seconds()
        gender.estimate(clip, voice)
        estimated = cpu_seconds()
        quality.score(clip)
        spent += np.diff([started, heard, estimated, cpu_seconds()])
    spent /= sum(len(clip.samples) for clip in clips) / RATE
    parts = "hear {:.4f}, gender {:.4f}, quality {:.4f}".format(*spent)
    return spent.sum(), f"{spent.sum():.4f}: {parts}"


def report_quality(clips):
    means = [f"as recorded {np.mean([quality.score(clip) for clip in clips]):.2f}"]
    for snr_db in (20, 10, 0):
        noisy = [voice_data.clip_of(under_noise(c.samples, hiss(TAKE_S), snr_db)) for c in clips]
        means.append(f"{snr_db} dB SNR {np.mean([quality.score(clip) for clip in noisy]):.2f}")
    print(f"Quality under white noise: {', '.join(means)}")


def main():
    prepare(MODEL)
    quality.session()
    targets = Targets()
    sets = {name: voice_data.takes(name) for name in ("speech", "learners", "vaani", "indic")}
    sets["malayalam"] = voice_data.takes("malayalam", FULL_ACCOUNTS_S)
    voices = {take: analyse_voice(take.clip, MODEL) for own in sets.values() for take in own}
    takes = sets["speech"]
    typical = [
        voice_data.clip_of(clip.samples[start * RATE : (start + TAKE_S) * RATE])
        for clip in long_takes(takes)
        for start in (0, TAKE_S)
    ]
    spent, figure = cost(typical)
    targets.expect(spent <= BUDGET, f"CPU s per audio s, {TAKE_S} s: {figure} (target {BUDGET})")
    print(f"       takes of about 70 s: {cost(long_takes(takes))[1]}")
    report_quality(typical)
    gender_accuracy.report(sets, voices, targets)
    same_voice_accuracy.report(sets, voices, targets)
    take_matching_accuracy.report_changes(sets, voices)
    take_matching_accuracy.report_ids(sets, voices, targets)
    simulated_campaigns.report(sets["learners"], voices, targets)
    turn_accuracy.report_second_voices(sets, voices, targets)
    turn_accuracy.report_waiting(sets, voices, targets)
    turn_accuracy.report_meetings(targets)
    targets.finish()


if __name__ == "__main__":
    main()
