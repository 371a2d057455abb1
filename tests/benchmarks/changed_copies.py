"""Copies of real takes, changed with ffmpeg as a cheat would change them."""

import subprocess
import tempfile
import zlib
from pathlib import Path

import numpy as np

from qc.audio.samples import RATE
from tests.qc.changes import with_reverb

# Making them costs more than a run, so the files are kept between runs.
FOLDER = Path(tempfile.gettempdir(), "batao-changed-copies")
KINDS = ["speed", "tempo", "pitch"]
EXTRAS = ["alone", "trimmed", "with reverb"]
MOST_PERCENT, MOST_SEMITONES = 15, 4


def changed_copy(name, samples, kind, extra):
    """Return an Opus copy's path. Half are changed by the most, the rest by a third or more."""
    path = FOLDER / f"{name} {kind} {extra}.opus"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        chance = np.random.default_rng(zlib.crc32(path.name.encode()))
        share = chance.choice([-1, 1]) * min(chance.uniform(1 / 3, 5 / 3), 1)
        if extra == "trimmed":  # By 30% in all.
            start = round(chance.uniform(0, 0.3) * len(samples))
            samples = samples[start : start + round(0.7 * len(samples))]
        elif extra == "with reverb":
            samples = with_reverb(samples, chance)
        draft = path.with_suffix(".draft")
        command = ["ffmpeg", "-v", "error", "-y", "-f", "s16le", "-ar", str(RATE), "-i", "-"]
        command += ["-af", _filters(kind, share, chance), "-ar", str(RATE), "-b:a", "24k"]
        command += ["-compression_level", "0", "-f", "opus", draft]
        subprocess.run(command, input=samples.tobytes(), check=True)
        draft.rename(path)
    return path


def _filters(kind, share, chance):
    ratio = (
        2 ** (share * MOST_SEMITONES / 12) if kind == "pitch" else 1 + share * MOST_PERCENT / 100
    )
    resampled = f"asetrate={round(RATE * ratio)},aresample={RATE}"
    if kind == "speed":
        return resampled
    if chance.random() < 0.5:  # A phase vocoder; otherwise overlap and add, as sox does.
        return f"rubberband={kind}={ratio}"
    return f"atempo={ratio}" if kind == "tempo" else f"{resampled},atempo={1 / ratio}"
