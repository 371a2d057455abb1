"""Count the edits between a reference and a hypothesis."""

from typing import NamedTuple

from rapidfuzz.distance import Levenshtein


def word_edits(reference: str, hypothesis: str) -> tuple[int, int]:
    """Count the reference's words, and the edits. Text is taken as written."""
    words = reference.split()
    return len(words), Levenshtein.distance(words, hypothesis.split())


class Counts(NamedTuple):
    words: int
    word_errors: int
    characters: int  # With the spaces between words.
    character_errors: int


def count(reference: str, hypothesis: str) -> Counts:
    """Count words, characters and the errors in each. Both texts must be normalised."""
    words, errors = word_edits(reference, hypothesis)
    # The hint only narrows the first band that is searched; the distance is exact.
    wrong = Levenshtein.distance(reference, hypothesis, score_hint=4 * errors) if errors else 0
    return Counts(words, errors, len(reference), wrong)


def rate(errors: float, total: float) -> float | None:
    return errors / total if total else None


def differences(reference: str, hypothesis: str) -> list[tuple[str, str]]:
    """Pair runs of words as (said, written). They are equal where the hypothesis is right."""
    said, written = reference.split(), hypothesis.split()
    return [
        (" ".join(said[a:b]), " ".join(written[c:d]))
        for _kind, a, b, c, d in Levenshtein.opcodes(said, written).as_list()
    ]
