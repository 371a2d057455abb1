import io
import json
from dataclasses import asdict

import numpy as np
import pytest

from qc.audio.analysis import analyse
from qc.audio.samples import RATE
from qc.flags import ADVICE
from qc.rules import Measurements, Rules, findings
from tests.qc.scenes import whispered
from tests.qc.sounds import (
    TAKES,
    encoded,
    hiss,
    load,
    louder,
    measure,
    peaking_at,
    silence,
    take,
    tone,
    under_noise,
)
from tests.support.needs import shared

pytestmark = pytest.mark.usefixtures("model")


def flags(samples):
    return {finding.name for finding in findings(measure(samples), Rules())}


@pytest.mark.parametrize("path", TAKES, ids=lambda path: path.name)
def test_a_spoken_description_is_measured_and_not_flagged(path):
    measured = analyse(path, Rules()).measurements
    assert 0.7 < measured.voiced_s / measured.duration_s < 0.9
    assert measured.voiced_s == pytest.approx(sum(end - start for start, end in measured.speech))
    assert findings(measured, Rules()) == []
    assert Measurements(**json.loads(json.dumps(asdict(measured), allow_nan=False))) == measured


def test_padding_earns_nothing_and_is_noted():
    padded = np.concatenate([hiss(20) // 20, take(1), silence(20)])
    measured = measure(padded)
    assert measured.voiced_s == pytest.approx(measure(take(1)).voiced_s, rel=0.03)
    assert 20 < measured.speech[0][0] < measured.speech[-1][1] < 35
    assert flags(padded) == {"mostly_silent"}


@pytest.mark.parametrize(
    ("alter", "flag"),
    [
        (lambda speech: louder(speech, -30), "too_quiet"),
        (lambda speech: louder(speech, -30) + 3_000, "too_quiet"),
        (lambda speech: louder(speech, 20), "clipped"),
        (lambda speech: under_noise(speech, hiss(10), 5), "noisy"),
    ],
    ids=["quiet", "quiet with a DC offset", "loud", "noisy"],
)
def test_poor_sound_is_noted_but_keeps_its_seconds(alter, flag):
    clean, altered = [take(1), take(2)], [alter(take(1)), alter(take(2))]
    assert [flags(each) for each in altered] == [{flag}, {flag}]
    assert sum(measure(each).voiced_s for each in altered) == pytest.approx(
        sum(measure(each).voiced_s for each in clean), rel=0.05
    )


@pytest.mark.parametrize("before", [0, 1], ids=["at the start", "in the middle"])
def test_a_loud_noise_costs_a_quiet_speaker_nothing(before):
    parts = [peaking_at(take(number), -36) for number in (1, 2)]
    clean = measure(np.concatenate(parts))
    parts.insert(before, louder(hiss(2), 12))
    assert measure(np.concatenate(parts)).voiced_s == pytest.approx(clean.voiced_s, rel=0.02)


def test_a_shout_keeps_its_seconds():
    quiet = peaking_at(take(1), -30)
    start = round(measure(quiet).speech[-1][1] * RATE) - RATE
    shouted = np.concatenate([quiet[:start], louder(quiet[start:], 25)])
    assert measure(shouted).voiced_s == pytest.approx(measure(quiet).voiced_s, rel=0.03)


@pytest.mark.parametrize("sound", [silence(5), hiss(5), tone(50, 5), tone(440, 5), hiss(1)[:1]])
def test_sound_without_speech_has_no_seconds_and_no_keys(sound):
    analysis = analyse(io.BytesIO(encoded(sound)), Rules())
    assert (analysis.measurements.voiced_s, analysis.measurements.silence_ratio) == (0, 1)
    assert analysis.fingerprint.index_keys() == analysis.fingerprint.probe_keys() == []


def test_real_noise_earns_nothing():
    measured = [measure(load(path)) for path in shared("noise").iterdir()]
    assert sum(m.voiced_s for m in measured) <= 0.01 * sum(m.duration_s for m in measured)
    assert all(any(finding.holds for finding in findings(m, Rules())) for m in measured)


def test_a_long_recording_reports_progress_and_is_cut_in_its_pauses():
    parts = [part for number in range(1, 6) for part in (take(number), silence(2))]
    done = []
    analysis = analyse(io.BytesIO(encoded(np.concatenate(parts))), Rules(), done.append)
    pause_middles = np.cumsum([len(part) for part in parts])[1:-1:2] / RATE - 1
    assert [end for _, end in analysis.segments[:-1]] == pytest.approx(pause_middles, abs=0.3)
    assert np.diff(done).max() < 10
    assert done[-1] == len(analysis.samples) / RATE


def test_a_whisperer_is_told_to_speak_up():
    found = flags(whispered(take(1)))
    assert "speak up" in next(advice for name, advice in ADVICE.items() if name in found)
    assert "whispered" in found
