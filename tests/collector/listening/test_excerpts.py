import random
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from collector.listening import excerpts


def spans_from(steps):
    spans, at = [], 0
    for pause, length in steps:
        spans.append([(at + pause) / 100, (at + pause + length) / 100])
        at += pause + length
    return spans


takes = st.lists(st.tuples(st.integers(1, 400), st.integers(10, 700)), min_size=1, max_size=8)


@given(st.lists(takes.map(spans_from), min_size=1, max_size=4), st.integers(0, 999))
def test_each_excerpt_holds_five_seconds_of_speech_or_all_that_its_take_has(speech, seed):
    drawn = excerpts.draw(dict(enumerate(speech)), random.Random(seed))
    assert len(drawn) == 2
    for take, spans in drawn:
        heard = sum(max(min(b, d) - max(a, c), 0) for a, b in spans for c, d in speech[take])
        whole = sum(end - start for start, end in speech[take])
        assert min(whole, 5) - 0.03 <= heard <= 5.35


def test_takes_are_drawn_by_their_seconds_and_one_from_each_half():
    speech, chance = {1: [[0, 10]], 2: [[0, 40]], 3: [[0, 50]]}, random.Random(1)
    drawn = [[take for take, _ in excerpts.draw(speech, chance)] for _ in range(1000)]
    assert {second for _, second in drawn} == {3}
    assert 160 < Counter(first for first, _ in drawn)[1] < 240
