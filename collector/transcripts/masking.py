"""Takes the words that a document marks as personal out of other texts of its recording.

Another text may spell or time them differently. So near a mark, only the words that the document
itself has outside its marks are kept.
"""

import re
from collections.abc import Sequence
from itertools import groupby, islice, pairwise
from typing import Any

from rapidfuzz.distance import Levenshtein

from collector.transcripts import documents
from collector.transcripts.documents import PERSONAL, Document
from qc.scoring.normalisation import normalise


class Mask:
    """One document's personal marks. Each method returns its argument with PERSONAL for them."""

    def __init__(self, document: Document) -> None:
        self._spans = documents.personal_spans(document)
        # A mark is one word here, so that a text aligns alike before and after its erasure.
        self._words = _spellings(documents.text_of(document))
        marked = " ".join(it["text"] for it in document["segments"] if it["personal"])
        self._only_marked = set(_spellings(marked)) - set(self._words)

    def pieces(self, pieces: Sequence[Sequence[Any]]) -> list[list[Any]]:
        """Mask [start_s, end_s, text, ...] rows."""
        near = [any(a < piece[1] and piece[0] < b for a, b in self._spans) for piece in pieces]
        texts = self._texts([piece[2] for piece in pieces], near)
        return [[*piece[:2], text, *piece[3:]] for piece, text in zip(pieces, texts, strict=True)]

    def document(self, document: Document) -> Document:
        """Mask an earlier document of the recording."""
        segments = document["segments"]
        rows = self.pieces([[it["start"] / 1000, it["end"] / 1000, it["text"]] for it in segments])
        return Document(
            speakers=[self.remark(name) for name in document["speakers"]],
            segments=[it | {"text": row[2]} for it, row in zip(segments, rows, strict=True)],
        )

    def text(self, text: str) -> str:
        """Mask a text of the whole recording that has no times."""
        return self._texts([text], [False])[0]

    def remark(self, text: str) -> str:
        """Mask a text that may quote the recording, such as a note, word by word."""
        return re.sub(r"\S+", lambda it: PERSONAL if self._is_only_marked(it[0]) else it[0], text)

    def _is_only_marked(self, word: str) -> bool:
        return _spelling(word) in self._only_marked

    def _texts(self, texts: list[str], near_a_mark: list[bool]) -> list[str]:
        runs = [text.split() for text in texts]
        near = [is_near for run, is_near in zip(runs, near_a_mark, strict=True) for _word in run]
        hidden = iter(self._hidden(_spellings(" ".join(texts)), near))
        return [
            _without(run, flags) if any(flags := list(islice(hidden, len(run)))) else text
            for text, run in zip(texts, runs, strict=True)
        ]

    def _hidden(self, words: list[str], near_a_mark: list[bool]) -> list[bool]:
        """Return, for each word of another text, whether it may be a marked one."""
        same = {
            (block.a + step, block.b + step)
            for block in Levenshtein.opcodes(words, self._words).as_matching_blocks()
            for step in range(block.size)
            if self._words[block.b + step] != PERSONAL
        }
        # One word can agree by chance, so it takes two in a row to say where a mark has ended.
        firm = sorted((a, b) for a, b in same if (a - 1, b - 1) in same or (a + 1, b + 1) in same)
        doubted = {at for at, word in enumerate(words) if word in self._only_marked}
        doubted.update(at for at, is_near in enumerate(near_a_mark) if is_near)
        for (a, b), (next_a, next_b) in pairwise([(-1, -1), *firm, (len(words), len(self._words))]):
            if PERSONAL in self._words[b + 1 : next_b]:
                doubted.update(range(a + 1, next_a))
        doubted -= {a for a, _b in same}
        return [at in doubted for at in range(len(words))]


def _spellings(text: str) -> list[str]:
    return [_spelling(word) for word in text.split()]


def _spelling(word: str) -> str:
    return normalise(word) or word


def _without(words: list[str], hidden: list[bool]) -> str:
    """Join the words, with one PERSONAL for each run of hidden ones."""
    runs = groupby(zip(words, hidden, strict=True), lambda pair: pair[1])
    return " ".join(PERSONAL if hides else " ".join(it for it, _ in run) for hides, run in runs)
