"""Shares a text in standard spelling out among the parts of its verbatim text."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from rapidfuzz.distance import Levenshtein


def by_piece(standard_text: str, pieces: Sequence[str]) -> list[str]:
    """Return each piece's standard text: its own line, if there is one for each. [] for no text."""
    if not standard_text.strip():
        return []
    lines = standard_text.split("\n")
    return lines if len(lines) == len(pieces) else divided(standard_text, pieces)


def divided(standard_text: str, parts: Sequence[str]) -> list[str]:
    """Cut a standard text where its verbatim text is cut, going by the words that they share."""
    words, said = standard_text.split(), [part.split() for part in parts]
    places: list[int] = []  # For each verbatim word, where its standard words begin.
    for run in Levenshtein.opcodes([word for part in said for word in part], words):
        length, written = run.src_end - run.src_start, run.dest_end - run.dest_start
        places += [run.dest_start + step * written // length for step in range(length)]
    places.append(len(words))
    cuts = [places[count] for count in accumulate(map(len, said))]
    return [" ".join(words[first:last]) for first, last in pairwise([0, *cuts])]
