import numpy as np
import pytest

from qc.audio.samples import RATE, Clip
from qc.speech import gender, quality
from qc.speech.gender import WIDTH, pitches
from qc.speech.voices import DEFAULT_MODEL, Voice, analyse_voice
from tests.qc.sounds import hiss, silence, take
from tests.qc.speech.clips import clip


@pytest.mark.parametrize("hertz", [70, 120, 210, 350])
def test_pitch_is_found_even_where_a_phone_has_cut_the_fundamental(hertz):
    seconds = np.arange(WIDTH) / RATE
    wave = sum(3_000 * np.sin(2 * np.pi * hertz * n * seconds) for n in (2, 3, 4))
    assert pitches(wave[None]) == pytest.approx([hertz], rel=0.02)


@pytest.mark.parametrize(("number", "expected"), [(1, "female"), (2, "male")])
def test_gender_is_the_same_with_any_voice_or_none(models, number, expected):
    spoken = clip(take(number))
    foreign = Voice(np.ones(8, np.float32), [], None, "another.onnx")
    for voice in (None, analyse_voice(spoken, DEFAULT_MODEL), foreign):
        assert gender.estimate(spoken, voice) == expected


@pytest.mark.parametrize("samples", [hiss(3), silence(3)])
def test_sound_without_pitch_has_no_gender(samples):
    assert gender.estimate(Clip(samples, [[0, 3]])) is None


def test_without_speech_there_is_no_gender_or_score():
    assert gender.estimate(Clip(silence(3), [])) is None
    assert quality.score(Clip(silence(3), [])) is None
