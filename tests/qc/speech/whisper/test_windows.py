from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qc.audio.samples import Clip
from qc.speech.whisper.windows import LONGEST_S, windows
from tests.qc.sounds import hiss, silence


def test_cuts_in_the_longest_pause():
    clip = Clip(silence(40), [[0, 12], [12.3, 18], [19, 24], [24.2, 40]])
    assert [(w.start_s, w.end_s) for w in windows(clip)] == [(0, 18.5), (18.5, 40)]


def test_speech_with_no_pause_is_cut_where_it_is_quietest():
    samples = hiss(40)
    samples[320_000:323_200] //= 50
    first, _ = windows(Clip(samples, [[0, 40]]))
    assert first.end_s == pytest.approx(20.1, abs=0.1)


@given(st.lists(st.tuples(st.floats(0.1, 6), st.floats(1, 40)), max_size=6))
def test_windows_hold_the_speech_once_and_fit_whisper(pauses_and_lengths):
    at, speech = 0.0, []
    for pause, length in pauses_and_lengths:
        speech.append([at + pause, at + pause + length])
        at += pause + length
    clip = Clip(silence(at + 0.1), speech)
    cut = windows(clip)
    assert all(0 < window.seconds <= LONGEST_S + 1e-6 for window in cut)
    assert all(one.end_s <= after.start_s for one, after in pairwise(cut))
    assert sum(window.voiced_s for window in cut) == pytest.approx(clip.voiced_s)
