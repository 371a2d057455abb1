import numpy as np
import pytest

from qc.audio.samples import RATE, Clip
from qc.speech.voice_windows import foreground
from tests.qc.sounds import louder, silence, thump, tone


def near_seconds(*pieces):
    samples = np.concatenate(pieces)
    return foreground(Clip(samples, [[0, len(samples) / RATE]])).sum() / 100


@pytest.mark.parametrize(("decibels", "seconds"), [(-5, 9), (-10, 6), (-15, 6)])
def test_only_speech_well_under_the_loudest_is_left_out(decibels, seconds):
    found = near_seconds(tone(200, 6), louder(tone(300, 3), decibels))
    assert found == pytest.approx(seconds, abs=0.4)


def test_a_thump_does_not_put_the_speaker_in_the_background():
    soft = louder(tone(200, 3), -30)
    assert near_seconds(soft, thump(), soft) > 6


def test_a_second_of_speech_is_always_left():
    assert near_seconds(tone(200, 0.3), louder(tone(200, 2), -20)) >= 1
    assert near_seconds(silence(2)) == 2
