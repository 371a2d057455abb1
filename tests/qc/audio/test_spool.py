"""Long audio lies on the disk and is heard in pieces, with the same results."""

import io
import mmap
from dataclasses import asdict

import numpy as np
import pytest

from qc.audio import spool
from qc.audio.analysis import analyse
from qc.audio.fingerprint import overlap
from qc.audio.samples import RATE
from qc.rules import Rules
from tests.qc.sounds import take
from tests.support.clips import wav


@pytest.mark.usefixtures("vad")
def test_audio_that_is_spooled_measures_as_it_does_whole(monkeypatch):
    data, rules = wav(np.concatenate([take(1), take(2), take(3)])), Rules().for_imports()
    whole = analyse(io.BytesIO(data), rules)
    monkeypatch.setattr(spool, "IN_MEMORY", len(whole.samples) // 3 + RATE)
    pieces = analyse(io.BytesIO(data), rules)
    assert isinstance(pieces.samples.base, mmap.mmap)
    assert spool.WavFile(pieces.samples).read() == data
    for name in ("duration_s", "voiced_s", "peak_db", "speech_db"):
        ours, theirs = (asdict(each.measurements)[name] for each in (pieces, whole))
        assert ours == pytest.approx(theirs, rel=0.02)
    shared = overlap(pieces.fingerprint, whole.fingerprint)
    assert shared.start_s == shared.other_start_s
    assert shared.seconds > 0.9 * whole.measurements.duration_s


@pytest.mark.parametrize("size", [1, 43, 45, 1000])
def test_samples_read_as_a_wav_in_steps_of_any_size(size):
    file = spool.WavFile(samples := np.arange(-50, 50, dtype=np.int16), 8000)
    assert b"".join(iter(lambda: file.read(size), b"")) == wav(samples, 8000)
