import numpy as np
import pytest

from qc.audio.analysis import analyse_samples
from qc.audio.fingerprint import overlap
from qc.audio.rhythm import Rhythm
from qc.audio.samples import RATE, Clip
from qc.duplicates import MemoryRhythmIndex
from qc.rules import Rules, findings
from qc.speech.voice_windows import foreground
from tests.qc import scenes
from tests.qc.sounds import fingerprint, load, measure, take
from tests.support.needs import shared

pytestmark = pytest.mark.usefixtures("model")


@pytest.fixture
def television():
    return load(min((shared("speech") / "ls1688").glob("*.flac")))


def test_speech_in_the_speakers_pauses_earns_nothing_and_holds_nothing(television):
    hesitant = scenes.with_pauses(take(1))
    alone, mixed = (
        measure(hesitant),
        measure(scenes.with_speech_behind(hesitant, television, 15)),
    )
    assert 0.95 < mixed.voiced_s / alone.voiced_s < 1.2
    assert mixed.background_s > alone.voiced_s / 2
    assert mixed.voiced_s == pytest.approx(np.diff(mixed.speech).sum())
    assert {it.name: it.holds for it in findings(mixed, Rules())}["background_speech"] is False


def test_an_import_keeps_every_voice(television):
    mixed = scenes.with_speech_behind(scenes.with_pauses(take(1)), television, 15)
    imported, taken = analyse_samples(mixed, Rules().for_imports()).measurements, measure(mixed)
    assert imported.background_s == 0 < taken.background_s
    assert imported.voiced_s == pytest.approx(taken.voiced_s + taken.background_s)


def test_two_people_with_one_television_are_not_copies(television):
    one, other = (
        scenes.with_speech_behind(scenes.with_pauses(take(n)), television, 15) for n in (1, 3)
    )
    assert overlap(fingerprint(one), fingerprint(other)) is None
    assert overlap(*(analyse_samples(it, Rules().for_imports()).fingerprint for it in (one, other)))


def test_a_louder_guest_at_the_start_takes_neither_the_seconds_nor_the_voice():
    own = np.concatenate([take(n) for n in (1, 3, 5)]) // 5
    samples = np.concatenate([take(2)[: 9 * RATE], own])
    measured = measure(samples)
    assert measured.background_s == 0
    assert foreground(Clip(samples, measured.speech)).sum() / 100 >= measured.voiced_s


@pytest.mark.parametrize("how", scenes.OWN_VOICE)
def test_a_speakers_own_softer_speech_keeps_its_seconds(how):
    measured = measure(scenes.OWN_VOICE[how](take(2)))
    assert measured.background_s == 0
    assert measured.voiced_s == pytest.approx(measure(take(2)).voiced_s, rel=0.05)


def test_a_louder_interruption_is_not_taken_for_the_speaker(television):
    assert measure(scenes.interrupted(take(1), television)).background_s == 0


def test_replays_are_copies_though_their_soft_words_are_cut_and_one_television_is_not(television):
    def originals(clips):
        index = MemoryRhythmIndex()
        for number, samples in enumerate(clips):
            rhythm = Rhythm.of(Clip(samples, measure(samples).rhythm_spans))
            yield index.original_of(rhythm)
            index.add(str(number), rhythm)

    assert all(list(originals(map(load, sorted(shared("replays").glob("*.opus")))))[1:])
    rooms = [scenes.with_speech_behind(scenes.with_pauses(take(n)), television, 15) for n in (1, 3)]
    assert list(originals(rooms)) == [None, None]
