"""Captions cut at turns and pauses, and the note on those that do not fit."""

import random

import pytest

from qc.captions.alignment import Misaligned, align_captions, verify
from qc.captions.fit import misfit


def cue(start, end, text):
    return [[start, end, word] for word in text.split()]


def test_a_cue_is_spread_over_its_speech_and_cut_where_the_speaker_changes():
    words, speech = cue(0, 10, "one two six ten"), [[1, 4], [8, 9]]
    assert align_captions(words, [[1, 3, "a"], [3, 9, "b"]], speech, 10) == [
        [1, 3, "one two", "a"],
        [3, 4, "six", "b"],
        [8, 9, "ten", "b"],
    ]
    assert align_captions(words, [], [], 10) == [[0, 10, "one two six ten"]]


def test_a_word_that_stays_on_the_screen_stays_with_its_speaker():
    words, turns = [[0, 20, "so"], [20, 21, "yes"]], [[0, 0.4, "a"], [5, 21, "b"]]
    pieces = align_captions(words, turns, [[0, 0.4], [5, 21]], 21)
    assert pieces == [[0, 0.4, "so", "a"], [20, 21, "yes", "b"]]


def test_a_long_piece_is_cut_at_its_longest_pause():
    words = [[n, n + 1, "word"] for n in range(40)]
    pieces = align_captions(words, [], [[0, 17.6], [18, 40]], 40)
    assert [piece[:2] for piece in pieces] == [[0, 17.6], [18, 40]]


def test_words_after_the_end_do_not_join_those_that_were_heard():
    pieces = align_captions(cue(0, 6, "heard") + cue(7, 9, "cut off"), [], [[0, 2]], 2)
    assert pieces == [[0, 1.99, "heard"], [1.99, 2, "cut off"]]


def test_any_times_give_sound_pieces_with_every_word():
    chance = random.Random(0)
    for _ in range(400):
        duration = chance.choice([0.005, 1, 20, 200])

        def span(duration=duration):
            start = round(chance.uniform(0, duration * 1.2), chance.choice([0, 3]))
            return start, start + chance.choice([0, 0.001, 0.3, 4, 90])

        texts = ["a", "[music]", "a longer cue. of words", "字" * 200]
        words = [
            w for _ in range(chance.randint(1, 30)) for w in cue(*span(), chance.choice(texts))
        ]
        turns = [[*span(), chance.choice("ab")] for _ in range(chance.randint(0, 8))]
        edges = sorted(chance.uniform(0, duration) for _ in range(2 * chance.randint(0, 9)))
        pieces = align_captions(
            words, turns, list(zip(edges[::2], edges[1::2], strict=True)), duration
        )
        assert sum(len(piece[2].split()) for piece in pieces) == len(words)
        assert all(0 <= a < b <= duration and b - a < 30.001 for a, b, *_ in pieces)


@pytest.mark.parametrize("pieces", [[[0, 1, "a"]], [[0, 2, "a"], [1, 3, "b"]], [[0, 9, "a b"]]])
def test_verifying_refuses_lost_words_and_wrong_times(pieces):
    with pytest.raises(Misaligned):
        verify(pieces, cue(0, 3, "a b"), 5)


def talk(seed):
    chance, speech, at = random.Random(seed), [], 0
    while at < 190:
        speech.append([at, at := at + chance.uniform(1, 6)])
        at += chance.uniform(0.5, 1)
    return speech


def captions(speech):
    return [word for start, end in speech for word in cue(start, end, "some words here")]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (captions(talk(1)) + cue(199, 200, "[music]"), None),
        (captions(talk(2)), "out_of_step"),
        (captions([a + 1.5, b + 1.5] for a, b in talk(1)), "out_of_step"),
        (captions(talk(1)[:10]), "uncaptioned"),
        (captions(talk(1)) + cue(300, 310, "more " * 20), "past_end"),
        (cue(0, 3, "word " * 500), "crammed"),
    ],
)
def test_captions_that_do_not_fit_are_noted(words, cause):
    found = misfit(words, talk(1), 200)
    assert (found and found.evidence["cause"]) == cause
    assert not (found and found.holds)


def test_captions_over_silence_are_noted():
    assert misfit(captions(talk(1)), [], 200).evidence["cause"] == "no_speech"
