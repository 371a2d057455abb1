from itertools import combinations

import numpy as np
import pytest

from qc.audio.fingerprint import Fingerprint, candidates, overlap
from qc.audio.samples import RATE
from tests.qc.sounds import (
    TAKES,
    aac,
    decoded,
    fingerprint,
    found,
    load,
    louder,
    mp3,
    opus,
    silence,
    take,
    under_noise,
)
from tests.support.needs import shared

pytestmark = pytest.mark.usefixtures("model")

ALTERATIONS = {
    "trimmed": lambda speech: speech[54_321:][: 6 * RATE],
    "louder": lambda speech: louder(speech, 12),
    "quieter": lambda speech: louder(speech, -25),
    "Opus": lambda speech: decoded(opus(speech[777 : 7 * RATE], 12_000)),
    "AAC": lambda speech: decoded(aac(speech[777 : 7 * RATE])),
    "MP3": lambda speech: decoded(mp3(speech[777 : 7 * RATE])),
    "joined": lambda speech: np.concatenate([take(3), speech[: 6 * RATE], take(4)]),
}


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_an_altered_copy_is_found_whichever_came_first(alteration, number):
    original, copy = fingerprint(take(number)), fingerprint(ALTERATIONS[alteration](take(number)))
    assert found(original, copy)
    assert found(copy, original)


def test_the_overlap_says_where_the_copy_lies():
    joined = np.concatenate([take(3)[: 10 * RATE], take(1)[2 * RATE : 12 * RATE]])
    shared_audio = overlap(fingerprint(joined), fingerprint(take(1)))
    assert shared_audio.start_s - shared_audio.other_start_s == pytest.approx(8, abs=0.03)
    assert 10 <= shared_audio.start_s < 11.5
    assert 8 < shared_audio.seconds <= 10


def test_a_very_short_take_cannot_be_sent_twice():
    short = take(1)[: 2 * RATE]
    assert found(fingerprint(short), fingerprint(np.concatenate([silence(0.33), short])))


def test_the_same_voice_over_the_same_music_is_not_a_copy():
    music = load(shared("noise") / "vibe_ace.ogg")
    prints = [fingerprint(under_noise(take(number), music, 10)) for number in range(1, 7)]
    assert not any(overlap(a, b) for a, b in combinations(prints, 2))


def test_no_two_real_clips_match():
    prints = [fingerprint(load(path)) for path in shared("speech").glob("*/*.flac")]
    assert len(prints) > 100
    assert not any(overlap(a, b) for a, b in combinations(prints, 2))


def test_a_stored_fingerprint_is_small_and_complete():
    original = fingerprint(take(1))
    stored = Fingerprint.from_bytes(memoryview(original.to_bytes()))
    assert stored.probe_keys() == original.probe_keys()
    assert len(original.to_bytes()) < 1_200
    assert 20 < len(stored.index_keys()) < 4 * len(take(1)) / RATE
    assert set(stored.index_keys()) < set(stored.probe_keys())
    assert all(0 < key < 2**47 for key in stored.probe_keys())


def test_fingerprints_stored_earlier_still_match():
    """If this fails, raise FORMAT and store take 1's fingerprint again."""
    stored = Fingerprint.from_bytes(TAKES[0].with_name("stored-fingerprint.bin").read_bytes())
    assert found(stored, fingerprint(take(1)))
    assert overlap(stored, fingerprint(take(1))).score > 0.97


def test_another_format_is_not_compared_silently():
    with pytest.raises(ValueError, match="another format"):
        Fingerprint.from_bytes(b"\xff")


def test_candidates_with_most_keys_come_first():
    assert candidates([(1, "a"), (1, "a"), (1, "a"), (2, "b"), (3, "b")]) == ["b", "a"]
