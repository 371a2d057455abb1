import numpy as np
import pytest

from qc.audio.samples import RATE
from qc.speech import gender, quality
from qc.speech.clip import Clip
from qc.speech.pitch import WIDTH, pitches
from qc.speech.voices import DEFAULT_MODEL, Voice, hear
from tests.qc.sounds import hiss, silence, take, under_noise
from tests.qc.speech_voices.clips import clip


@pytest.mark.parametrize("hertz", [70, 120, 210, 350])
def test_pitch_is_found_even_where_a_phone_has_cut_the_fundamental(hertz):
    seconds = np.arange(WIDTH) / RATE
    wave = sum(3_000 * np.sin(2 * np.pi * hertz * n * seconds) for n in (2, 3, 4))
    assert pitches(wave[None]) == pytest.approx([hertz], rel=0.02)


@pytest.mark.parametrize(("number", "expected"), [(1, "female"), (2, "male")])
def test_gender_is_the_same_with_any_voice_or_none(models, number, expected):
    spoken = clip(take(number))
    foreign = Voice(np.ones(8, np.float32), [], None, "another.onnx")
    for voice in (None, hear(spoken, DEFAULT_MODEL), foreign):
        assert gender.estimate(spoken, voice) == expected


@pytest.mark.parametrize("samples", [hiss(3), silence(3)])
def test_sound_without_pitch_has_no_gender(samples):
    assert gender.estimate(Clip(samples, [[0, 3]])) is None


def test_without_speech_there_is_no_gender_or_score():
    assert gender.estimate(Clip(silence(3), [])) is None
    assert quality.score(Clip(silence(3), [])) is None


def test_quality_falls_with_noise(models):
    noisy = [quality.score(clip(under_noise(take(1), hiss(5), snr_db))) for snr_db in (20, 0)]
    assert 5 >= quality.score(clip(take(1))) > noisy[0] > noisy[1] >= 1


def test_a_long_pause_does_not_lower_quality(models):
    paused = quality.score(clip(take(1), silence(40), take(3)))
    assert paused == pytest.approx(quality.score(clip(take(1), take(3))), abs=0.3)
