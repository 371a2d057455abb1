"""CPU time of the fast lane beside both baselines, its stages, and its memory.

An argument sets the number of takes: python -m tests.benchmarks.bench_fast_lane 2000
"""

import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import av
import numpy as np

from qc.audio import levels
from qc.audio.analysis import analyse, warm_up
from qc.audio.background import background_frames
from qc.audio.bandwidth import Bandwidth
from qc.audio.decode import decode
from qc.audio.fingerprint import Fingerprint, band_energies, find_landmarks
from qc.audio.samples import RATE
from qc.audio.silero import Silero
from qc.audio.spectra import spectra
from qc.audio.voice_activity import voiced_frames, webrtc_frames
from qc.audio.voice_traits import pitched_ratio
from qc.rules import Rules, findings
from tests.benchmarks.baselines import recipe, script
from tests.benchmarks.browser_takes import encode_take, real_speech, write_takes
from tests.benchmarks.targets import Targets, cpu_seconds

RULES = Rules()
# VmHWM, because ru_maxrss starts from the parent's size.
PEAK_MEMORY = """
import re, sys, pathlib
from qc.audio.analysis import Rules, analyse
analyse(pathlib.Path(sys.argv[1]), Rules()).fingerprint.probe_keys()
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def fast_lane(path):
    analysis = analyse(path, RULES)
    findings(analysis.measurements, RULES)
    fingerprint = analysis.fingerprint
    return fingerprint.to_bytes(), fingerprint.index_keys(), fingerprint.probe_keys()


def codec_alone(path):
    with av.open(path) as container:
        return sum(frame.samples for frame in container.decode(audio=0))


def timed(spent, name, work, *arguments):
    before = cpu_seconds()
    result = work(*arguments)
    spent[name] += cpu_seconds() - before
    return result


def stages(spent, path):
    timed(spent, "decoding alone", codec_alone, path)
    samples = timed(spent, "decode, mix, resample", decode, path, RULES)
    powers = timed(spent, "levels", levels.frame_powers, samples)
    gain = timed(spent, "levels", levels.normal_gain, powers)
    blocks = timed(spent, "spectra", list, spectra(samples, gain))
    detector = Silero(timed(spent, "spectra", Bandwidth.of, samples))
    speech = np.concatenate(timed(spent, "Silero", list, map(detector.probabilities, blocks)))
    heard = timed(spent, "WebRTC, smoothing", webrtc_frames, samples, gain)
    voiced = timed(spent, "WebRTC, smoothing", voiced_frames, heard, speech)
    timed(spent, "levels", levels.snr_db, powers, voiced)
    timed(spent, "levels", levels.clipped_ratio, samples, voiced)
    timed(spent, "background, pitch", background_frames, samples, powers, voiced)
    timed(spent, "background, pitch", pitched_ratio, samples, powers, voiced)
    energies = np.concatenate(timed(spent, "fingerprint", list, map(band_energies, blocks)))
    timed(
        spent, "fingerprint", lambda: Fingerprint.of(*find_landmarks(energies, voiced)).probe_keys()
    )


def compare(targets, kind, paths):
    spent = Counter()
    for path in paths:  # interleaved, so that a busy machine slows all three alike
        for work in (recipe, script, fast_lane):
            timed(spent, work.__name__, work, path)
        stages(spent, path)
    print(f"\n{kind}, {len(paths)} takes, CPU ms a take:")
    for name, seconds in spent.items():
        print(f"  {name:24}{1000 * seconds / len(paths):7.1f}")
    for baseline, wanted in (("recipe", 4), ("script", 2)):
        ratio = spent[baseline] / spent["fast_lane"]
        targets.expect(ratio >= wanted, f"1/{ratio:.1f} of the {baseline} (at most 1/{wanted})")


def memory(targets, folder):
    path = folder / "ten-minutes.webm"
    path.write_bytes(encode_take(real_speech()[: 600 * RATE], "Opus stereo"))
    megabytes = int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, path])) * 1024 / 1e6
    targets.expect(megabytes < 400, f"{megabytes:.0f} MB at the peak of a 10-minute take (400)")


if __name__ == "__main__":
    targets = Targets()
    warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        count = int(sys.argv[1]) if sys.argv[1:] else 200
        for kind, paths in write_takes(Path(scratch), count).items():
            compare(targets, kind, paths)
        print()
        memory(targets, Path(scratch))
    targets.finish()
