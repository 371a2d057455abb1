"""Takes the words that a document marks as personal out of other texts of its recording.

Another text may spell or time them differently. So near a mark, only the words that the document
itself has outside its marks are kept. A standard text has no words in common to go by, so it is
kept whole or dropped whole.
"""

import re
from collections.abc import Sequence
from itertools import groupby, islice, pairwise
from typing import Any

from rapidfuzz.distance import Levenshtein

from collector.transcripts import documents
from collector.transcripts.documents import PERSONAL, Document, Segment
from collector.transcripts.parts import Spans
from qc.scoring.normalisation import normalise

MARGIN_MS = 2000  # Another text's times can be this far out.


class Mask:
    """One document's personal marks. Each method returns its argument with PERSONAL for them."""

    def __init__(self, document: Document, parts: Spans | None = None) -> None:
        """`parts` are the transcript's spans, where the document covers only those."""
        self._parts = parts
        self._spans = documents.personal_spans(document)
        # A mark is one word here, so that a text aligns alike before and after its erasure.
        self._words = _spellings(documents.text_of(document))
        segments = document["segments"]
        marked = (
            f"{it['text']} {it.get('standard_text', '')}" for it in segments if it["personal"]
        )
        self._only_marked = set(_spellings(" ".join(marked))) - set(self._words)
        self._standard_texts = {
            documents.standard_text_of(it) for it in segments if self._is_safe(it)
        }

    def pieces(self, pieces: Sequence[Sequence[Any]]) -> list[list[Any]]:
        """Mask [start_s, end_s, text, ...] rows."""
        return [
            [*piece[:2], _without(piece[2], hidden), *piece[3:]]
            for piece, hidden in zip(pieces, self._hidden_in(pieces), strict=True)
        ]

    def words(
        self, words: Sequence[Sequence[Any]], pieces: Sequence[Sequence[Any]]
    ) -> list[list[Any]]:
        """Mask the pieces' [start_s, end_s, word, confidence] rows, just as their text is masked.

        Words that are not those of the pieces cannot be matched with them, so all of them go.
        """
        if [word[2] for word in words] != [text for piece in pieces for text in piece[2].split()]:
            return []
        left = iter(words)
        masked: list[list[Any]] = []
        for hidden in self._hidden_in(pieces):
            for hides, flags in groupby(hidden):
                run = [list(next(left)) for _flag in flags]
                masked += [[run[0][0], run[-1][1], PERSONAL, 1.0]] if hides else run
        return masked

    def document(self, document: Document) -> Document:
        """Mask an earlier document of the recording."""
        segments = document["segments"]
        rows = self.pieces([[it["start"] / 1000, it["end"] / 1000, it["text"]] for it in segments])
        masked = []
        for each, (_start, _end, text) in zip(segments, rows, strict=True):
            is_kept = not each["personal"] and self._keeps(documents.standard_text_of(each), text)
            masked.append(_rewritten(each, text, has_standard_text=is_kept))
        return Document(speakers=list(map(self.remark, document["speakers"])), segments=masked)

    def own_document(self, document: Document) -> Document:
        """Mask the document that has the marks. Its marked segments are left empty."""
        masked = []
        for each in document["segments"]:
            text = "" if each["personal"] else each["text"]
            masked.append(_rewritten(each, text, has_standard_text=self._is_safe(each)))
        return Document(speakers=list(map(self.remark, document["speakers"])), segments=masked)

    def standard_texts(self, texts: Sequence[str], masked: Sequence[Sequence[Any]]) -> list[str]:
        """Mask the standard texts, if any, of pieces that are masked already."""
        pairs = zip(texts, masked, strict=bool(texts))
        kept = [text if self._keeps(text, piece[2]) else "" for text, piece in pairs]
        return kept if any(kept) else []

    def text(self, text: str) -> str | None:
        """Mask a text of the whole recording that has no times.

        Return None if the document covers only parts, which cannot surely be found in such a text.
        """
        if self._parts:
            return None
        return _without(text, self._hidden(_spellings(text), [False] * len(text.split())))

    def remark(self, text: str) -> str:
        """Mask a text that may quote the recording, such as a note, word by word."""
        return re.sub(r"\S+", lambda it: PERSONAL if self._is_only_marked(it[0]) else it[0], text)

    def _is_only_marked(self, word: str) -> bool:
        return _spelling(word) in self._only_marked

    def _is_safe(self, segment: Segment) -> bool:
        """Return whether one of the document's segments has a standard text with no marked word.

        A cut can leave marked words behind, beside the mark or as words more than were said.
        """
        words = documents.standard_text_of(segment).split()
        if segment["personal"] or not words:
            return False
        if not (segment.get("standard_stale") or any(map(self._is_only_marked, words))):
            return True
        start, end = (segment["start"] - MARGIN_MS) / 1000, (segment["end"] + MARGIN_MS) / 1000
        is_near = any(a < end and start < b for a, b in self._spans)
        return not is_near and len(words) <= len(segment["text"].split())

    def _keeps(self, standard_text: str, masked_text: str) -> bool:
        """Another copy keeps only the standard texts that the document itself still has."""
        return standard_text in self._standard_texts and PERSONAL not in masked_text

    def _hidden_in(self, pieces: Sequence[Sequence[Any]]) -> list[list[bool]]:
        """Return, for each word of each piece, whether it may be a marked one."""
        words, near = [], []
        for start_s, end_s, text, *_rest in filter(self._is_covered, pieces):
            words += (spellings := _spellings(text))
            near += [any(a < end_s and start_s < b for a, b in self._spans)] * len(spellings)
        hidden = iter(self._hidden(words, near))
        return [
            list(islice(hidden, len(piece[2].split())))
            if self._is_covered(piece)
            else [self._is_only_marked(word) for word in piece[2].split()]
            for piece in pieces
        ]

    def _is_covered(self, piece: Sequence[Any]) -> bool:
        """Return whether the document has the piece's words, so that the two can be aligned."""
        start, end = piece[0] * 1000 - MARGIN_MS, piece[1] * 1000 + MARGIN_MS
        return not self._parts or any(a < end and start < b for a, b in self._parts)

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


def _rewritten(segment: Segment, text: str, *, has_standard_text: bool) -> Segment:
    changed = segment | {"text": text}
    return changed if has_standard_text else documents.with_standard_text(changed, "")


def _spellings(text: str) -> list[str]:
    return [_spelling(word) for word in text.split()]


def _spelling(word: str) -> str:
    return normalise(word) or word


def _without(text: str, hidden: list[bool]) -> str:
    """Return the text with one PERSONAL for each run of hidden words."""
    if not any(hidden):
        return text
    runs = groupby(zip(text.split(), hidden, strict=True), lambda pair: pair[1])
    return " ".join(PERSONAL if hides else " ".join(it for it, _ in run) for hides, run in runs)
