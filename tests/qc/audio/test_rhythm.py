from functools import cache

import numpy as np
import pytest

from qc.audio.rhythm import Envelope, Rhythm
from qc.audio.rhythm_keys import KEY_BITS, find_copies, index_entries
from qc.audio.samples import RATE, Clip
from qc.duplicates import MemoryRhythmIndex
from tests.qc.changes import at_speed, at_tempo, with_reverb
from tests.qc.sounds import hiss, silence, take, tone, under_noise


def rhythm(samples):
    return Rhythm.of(Clip(samples, [[0, len(samples) / RATE]]))


@cache
def index():
    """Takes 1 to 3. Takes 3 and 5 have the voice of take 1."""
    takes = MemoryRhythmIndex()
    for number in (1, 2, 3):
        takes.add(f"take {number}", rhythm(take(number)))
    return takes


CHANGES = {
    "slower": lambda samples: at_speed(samples, 0.85),
    "faster": lambda samples: at_speed(samples, 1.15),
    "tempo": lambda samples: at_tempo(samples, 0.85),
    "higher": lambda samples: at_tempo(at_speed(samples, 1.26), 1 / 1.26),
    "lower": lambda samples: at_tempo(at_speed(samples, 0.79), 1 / 0.79),
    "loudspeaker": lambda samples: under_noise(with_reverb(samples), hiss(20), 15),
    "excerpt": lambda samples: at_speed(samples[3 * RATE : 7 * RATE], 1.1),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_copy_names_its_original_and_no_other(change):
    assert list(find_copies(rhythm(CHANGES[change](take(1))), index())) == [0]


@pytest.mark.parametrize("number", [4, 5])
def test_other_words_in_the_same_voice_are_no_copy(number):
    assert index().original_of(rhythm(take(number))) is None


def test_a_copy_inside_a_long_take_is_placed_in_both():
    before = np.concatenate([take(4), take(5), take(6)])
    copy = at_speed(take(2)[2 * RATE : 8 * RATE], 0.9)
    [shared] = find_copies(rhythm(np.concatenate([before, copy, take(5)])), index()).values()
    assert shared.start_s == pytest.approx(len(before) / RATE, abs=0.6)
    assert shared.other_start_s == pytest.approx(2, abs=0.6)
    assert shared.seconds == pytest.approx(6 / 0.9, abs=1)
    assert 0.8 < shared.score <= 1


def test_a_second_in_common_is_too_little():
    joined = np.concatenate([take(4)[: 3 * RATE], take(1)[RATE : 2 * RATE], take(5)[: 3 * RATE]])
    assert not find_copies(rhythm(joined), index())


def test_only_speech_is_compared():
    unvoiced = Rhythm.of(Clip(take(1), []))
    assert not find_copies(unvoiced, index())
    assert not unvoiced.envelope().rows.any()
    assert not len(index_entries(unvoiced))


@pytest.mark.parametrize(
    "samples", [silence(0), silence(3), tone(440, 3), take(1)[RATE : RATE + 80]], ids=len
)
def test_sound_with_no_rhythm_does_not_even_match_itself(samples):
    takes = MemoryRhythmIndex()
    takes.add("first", rhythm(samples))
    assert takes.original_of(rhythm(samples)) is None


def test_an_envelope_survives_storage_and_another_format_is_refused():
    envelope = rhythm(take(1)).envelope()
    assert np.array_equal(Envelope.from_bytes(envelope.to_bytes()).rows, envelope.rows)
    with pytest.raises(ValueError, match="another format"):
        Envelope.from_bytes(b"\xff")


def test_keys_stored_earlier_are_still_made():
    """If this fails, raise FORMAT, and index stored takes again in a migration."""
    keys = index_entries(rhythm(take(1)))[:, 0]
    assert len(set(keys) & {32139476100, 43417420815, 51334973595, 57286908967, 62072391844}) >= 4
    assert keys.min() >= 0
    assert keys.max() < 2**KEY_BITS
