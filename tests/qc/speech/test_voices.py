import json

import numpy as np
import pytest

from qc.audio.samples import RATE, Clip
from qc.speech.voices import DEFAULT_MODEL, analyse_voice
from tests.qc.sounds import hiss, louder, silence, take, under_noise
from tests.qc.speech.clips import clip, part


def heard(*pieces):
    return analyse_voice(clip(*pieces), DEFAULT_MODEL)


def label_at(voice, second):
    (label,) = [label for start, end, label in voice.turns if start <= second < end]
    return label


def test_one_voice_is_alike_across_takes_and_levels_and_unlike_another(models):
    first, again, other = heard(take(1)), heard(louder(take(3), -25)), heard(take(2))
    assert first.embedding.dtype == np.float32
    assert np.linalg.norm(first.embedding) == pytest.approx(1)
    assert first.embedding @ again.embedding > 0.9 > 0.75 > first.embedding @ other.embedding
    assert [voice.second_voice for voice in (first, again, other)] == [None] * 3
    assert {label for *_, label in first.turns} == {0}


def test_a_short_turn_is_located_and_left_out_of_the_embedding(models):
    voice = heard(part(1, 0, 6), part(2, 1, 4), part(1, 6, 14))
    evidence = json.loads(json.dumps(voice.second_voice.evidence))
    assert not voice.second_voice.holds
    assert [evidence["start_s"], evidence["end_s"]] == pytest.approx([6, 9], abs=1.2)
    assert evidence["seconds"] == pytest.approx(3, abs=1.5)
    assert voice.embedding @ heard(take(1)).embedding > 0.98


def with_television(samples, decibels):
    """All of it counts as speech, as it does where the fast lane cannot tell the two apart."""
    mixed = under_noise(np.concatenate([samples, silence(4)]), take(4), decibels)
    return analyse_voice(Clip(mixed, [[0, len(mixed) / RATE]]), DEFAULT_MODEL)


@pytest.mark.parametrize("decibels", [10, 15])
def test_speech_behind_the_speaker_is_no_second_voice_and_leaves_theirs_alike(models, decibels):
    voice = with_television(part(1, 0, 6), decibels)
    assert voice.second_voice is None
    assert voice.embedding @ heard(part(1, 0, 6)).embedding > 0.9


def test_a_turn_at_the_phone_is_found_with_speech_behind_it(models):
    voice = with_television(np.concatenate([part(1, 0, 6), part(2, 1, 4)]), 15)
    assert voice.second_voice.evidence["start_s"] == pytest.approx(6, abs=1.2)


def test_a_take_shared_evenly_has_a_second_voice(models):
    assert heard(part(1, 0, 7), part(2, 0, 7)).second_voice.evidence["seconds"] > 5


def test_a_voice_keeps_its_label_after_more_than_a_window_away(models):
    calls = []
    talk = clip(part(1, 0, 10), part(2, 0, 10), part(4, 0, 10), part(3, 0, 10))
    voice = analyse_voice(talk, DEFAULT_MODEL, lambda: calls.append(1))
    assert [label_at(voice, second) for second in (2, 12, 22, 32)] == [0, 1, 1, 0]
    assert len(json.loads(json.dumps(voice.turns))) < 12
    assert len(calls) >= 4


@pytest.mark.parametrize("samples", [silence(0), silence(0.01), silence(3), hiss(3)])
def test_without_speech_there_is_no_voice(models, samples):
    voice = analyse_voice(Clip(samples, []), DEFAULT_MODEL)
    assert (voice.embedding, voice.turns, voice.second_voice) == (None, [], None)


@pytest.mark.parametrize("seconds", [0.02, 0.5, 1.0, 1.7, 2.5, 3.3])
def test_brief_speech_has_an_embedding_from_one_second(models, seconds):
    voice = analyse_voice(Clip(part(1, 1, 1 + seconds), [[0, seconds]]), DEFAULT_MODEL)
    assert (voice.embedding is not None) == (seconds >= 1)
    assert voice.second_voice is None
