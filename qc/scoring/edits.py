"""Counts the edits between a reference and a hypothesis."""

from rapidfuzz.distance import Levenshtein


def word_edits(reference: str, hypothesis: str) -> tuple[int, int]:
    """The reference's words, and the edits. Text is taken as written."""
    words = reference.split()
    return len(words), Levenshtein.distance(words, hypothesis.split())
