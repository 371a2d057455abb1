"""The search for words in a head's output, and its model of letters."""

import numpy as np
import pytest

from qc.speech.trained.letters import Letters, count
from qc.speech.trained.search import Word, is_noise, words_in

ALPHABET = ["", " ", "a", "b", "c"]
LETTERS = Letters(count(["aab cab", "cab aab", "cab", "bac cab"]))


def frames(*rows):
    """A row is one sure letter, with _ for the blank, or some letters' probabilities."""
    chances = np.full((len(rows), len(ALPHABET)), 1e-6, np.float32)
    for chance, row in zip(chances, rows, strict=True):
        for letter, share in (row if isinstance(row, dict) else {row: 1}).items():
            chance[ALPHABET.index(letter.strip("_"))] = share
    return chances


@pytest.mark.parametrize("before", ["", "ca", "aab c", "never seen"])
def test_the_next_letters_probabilities_sum_to_one(before):
    assert sum(LETTERS.chance(before, letter) for letter in " abc") == pytest.approx(1)


def test_words_have_their_frames_and_a_blank_parts_a_double_letter():
    words = words_in(frames(*" _aa_ab_  _cab_"), ALPHABET, LETTERS)
    assert [word[:3] for word in words] == [(2, 7, "aab"), (11, 14, "cab")]
    assert [word.confidence for word in words] == pytest.approx([1, 1], abs=1e-3)


def test_known_spellings_settle_a_doubt_but_the_word_stays_doubtful():
    [word] = words_in(frames("c", "a", {"c": 0.55, "b": 0.45}), ALPHABET, LETTERS)
    assert (word.text, word.confidence) == ("cab", pytest.approx(0.45, abs=1e-3))


def test_only_a_brief_sound_loses_its_unsure_words():
    sure, unsure, guess = ([Word(0, 9, "cabbac", confidence)] for confidence in (0.5, 0.05, 0.001))
    assert [is_noise(words, 0.5) for words in (sure, unsure, guess)] == [False, True, True]
    assert [is_noise(words, 1.2) for words in (sure, unsure, guess)] == [False, False, True]
    assert not is_noise(guess, 2)


def test_blanks_and_spaces_alone_are_no_words():
    assert words_in(frames(*"__ _ "), ALPHABET, LETTERS) == []
