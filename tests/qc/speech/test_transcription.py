import json
from dataclasses import asdict
from itertools import pairwise

import numpy as np
import pytest

from qc.audio.samples import RATE, Clip
from qc.speech.repetition import repetitive
from qc.speech.transcript import Transcript
from qc.speech.transcription import transcribe, wrong_language
from tests.qc.sounds import hiss, load, louder, measure, silence, take
from tests.support.needs import shared


def clip(*parts):
    samples = np.concatenate(parts)
    return Clip(samples, measure(samples).speech)


def test_each_clip_gets_its_own_words(whisper):
    beats = []
    market = clip(take(1))
    clips = [market, clip(silence(3)), clip(louder(take(2), -30)), market]
    first, silent, quiet, again = transcribe(clips, whisper, "en-IN", lambda: beats.append(1))
    assert "vegetable market" in first.text
    assert "playing cricket" in quiet.text
    assert silent == Transcript("", [], None, None, whisper)
    assert again == first
    assert first.language == "en"
    assert wrong_language(first, "en-IN", market.voiced_s) is None
    assert Transcript(**json.loads(json.dumps(asdict(first)))) == first
    assert beats


def test_a_long_clip_is_written_in_order_and_its_silence_left_out(whisper):
    long = clip(take(1), take(2), take(3), silence(40), take(6))
    (said,) = transcribe([long], whisper, "en")
    places = [said.text.index(word) for word in ("market", "cricket", "railway", "umbrella")]
    assert places == sorted(places)
    assert all(one[1] <= after[0] for one, after in pairwise(said.pieces))
    assert said.pieces[-1][0] - said.pieces[-2][1] > 38
    assert repetitive(said.text, [], "en") is None


def test_noise_that_passed_for_speech_gets_no_words(whisper):
    clips = [Clip(hiss(3), [[1, 2]]), Clip(silence(3), [[1, 2]])]
    assert [said.text for said in transcribe(clips, whisper, "en")] == ["", ""]


@pytest.mark.parametrize("language", [None, "lus"])
def test_without_a_known_language_it_is_detected_and_never_wrong(whisper, language):
    (said,) = transcribe([clip(take(2))], whisper, language)
    assert "cricket" in said.text
    assert (said.language, said.expected_probability) == ("en", None)
    assert wrong_language(said, "lus", 10) is None


def test_english_is_wrong_in_a_hindi_campaign(whisper):
    (said,) = transcribe([clip(take(2)[: 7 * RATE])], whisper, "hi")
    assert wrong_language(said, "hi", 6).evidence["detected"] == "en"


def test_a_looped_sentence_stays_a_loop(whisper):
    (said,) = transcribe([clip(*[take(1)[: 4 * RATE]] * 8)], whisper, "en")
    assert repetitive(said.text, [], "en").evidence["times"] >= 4


@pytest.mark.long
def test_real_speech_looped_for_minutes_stays_a_loop(whisper):
    piece = load(shared("speech/ls1688/1688-142285-0001.flac"))[: 4 * RATE]
    (said,) = transcribe([clip(*[piece] * 30)], whisper, "en")
    assert repetitive(said.text, [], "en").evidence["times"] >= 15
