"""Find the likeliest words in a head's output, and give each its frames and its confidence."""

import re
from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from qc.audio.samples import Floats
from qc.speech.trained.letters import Letters

BLANK, SPACE = 0, 1  # Their places in every alphabet.
BEAM = 10
LEAST_CHANCE = 0.003  # A letter below this in a frame is not tried there.
LETTERS_WEIGHT, LETTER_BONUS = 0.8, 6.0  # The bonus offsets what each letter costs.
SYLLABLE_S, UNSURE_WORD = 0.8, 0.1
BRIEF_S, UNSURE_LETTER = 1.5, 0.4


class Word(NamedTuple):
    first: int
    end: int  # One past its last frame.
    text: str
    confidence: float


def words_in(chances: Floats, alphabet: Sequence[str], letters: Letters) -> list[Word]:
    """Return the words in the probabilities of each frame's letter."""
    text, frames = _best_text(chances, alphabet, letters)
    place = {letter: number for number, letter in enumerate(alphabet)}
    words = []
    for word in re.finditer(r"\S+", text):
        start, end = word.span()
        since = frames[start - 1] + 1 if start else 0
        until = frames[end] if end < len(text) else len(chances)
        confidence = _chance_of([place[letter] for letter in word[0]], chances[since:until])
        words.append(Word(frames[start], frames[end - 1] + 1, word[0], confidence))
    return words


def is_noise(words: Sequence[Word], voiced_s: float) -> bool:
    """Tell whether these words are guesses at a sneeze, a bark or a note that passed for speech."""
    if voiced_s < SYLLABLE_S and all(word.confidence < UNSURE_WORD for word in words):
        return True
    letters = sum(len(word.text) for word in words)
    return voiced_s < BRIEF_S and prod(word.confidence for word in words) < UNSURE_LETTER**letters


def _best_text(
    chances: Floats, alphabet: Sequence[str], letters: Letters
) -> tuple[str, tuple[int, ...]]:
    """Run CTC's prefix beam search. Return the text, and the frame of each of its letters."""
    beam: dict[str, _Path] = {"": _Path(1.0)}
    for frame, row in enumerate(chances):
        likely = np.flatnonzero(row >= LEAST_CHANCE).tolist()
        tried = {alphabet[place]: float(row[place]) for place in likely if place != BLANK}
        blank, grown = float(row[BLANK]), {}
        for text, path in beam.items():
            last = text[-1:] or " "
            # More spaces after a space write nothing, as blanks do.
            silent = blank + (tried.get(" ", 0) if last == " " else 0)
            held = 0 if last == " " else path.in_letter * tried.get(last, 0)
            grown[text] = _Path(path.score * silent, held, path.frames)
        for text, path in beam.items():
            last = text[-1:] or " "
            for letter, chance in tried.items():
                if letter == last == " ":
                    continue
                weight = LETTER_BONUS * letters.chance(text, letter) ** LETTERS_WEIGHT
                score = (path.in_blank if letter == last else path.score) * chance * weight
                longer = grown.setdefault(text + letter, _Path(0.0))
                if score >= longer.score:
                    longer.frames = (*path.frames, frame)
                longer.in_letter += score
        ranked = sorted(grown.items(), key=lambda item: -item[1].score)[:BEAM]
        best = ranked[0][1].score
        beam = {text: path.over(best) for text, path in ranked if path.score > best * 1e-4}
    text, path = next(iter(beam.items()))
    return text, path.frames


class _Path:
    """One text's score where its frames end in a blank and in a letter, and its letters' frames."""

    __slots__ = ("frames", "in_blank", "in_letter")

    def __init__(self, in_blank: float, in_letter: float = 0, frames: tuple[int, ...] = ()) -> None:
        self.in_blank, self.in_letter, self.frames = in_blank, in_letter, frames

    @property
    def score(self) -> float:
        return self.in_blank + self.in_letter

    def over(self, best: float) -> "_Path":
        return _Path(self.in_blank / best, self.in_letter / best, self.frames)


def _chance_of(spelling: list[int], chances: Floats) -> float:
    """Return the probability that these frames spell just this word, summed over alignments."""
    states = np.full(2 * len(spelling) + 1, BLANK)
    states[1::2] = spelling
    emitted = chances[:, states].astype(np.float64)
    emitted[:, [0, -1]] += chances[:, [SPACE]]
    may_skip = states[2:] != states[:-2]
    reached = np.zeros(len(states))
    reached[0] = 1
    for row in emitted:
        before = reached.copy()
        reached[1:] += before[:-1]
        reached[2:] += before[:-2] * may_skip
        reached *= row
    return min(1.0, float(reached[-2:].sum()))
