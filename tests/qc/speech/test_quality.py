import pytest

from qc.speech import quality
from tests.qc.sounds import hiss, silence, take, under_noise
from tests.qc.speech.clips import clip


def test_quality_falls_with_noise(models):
    noisy = [quality.score(clip(under_noise(take(1), hiss(5), snr_db))) for snr_db in (20, 0)]
    assert 5 >= quality.score(clip(take(1))) > noisy[0] > noisy[1] >= 1


def test_a_long_pause_does_not_lower_quality(models):
    paused = quality.score(clip(take(1), silence(40), take(3)))
    assert paused == pytest.approx(quality.score(clip(take(1), take(3))), abs=0.3)
