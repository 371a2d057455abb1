"""Cuts captions into pieces of one speaker each, and verifies them."""

from collections.abc import Iterator
from typing import Any

from qc.captions.cues import is_tag
from qc.captions.placing import LONGEST_S, Placed, Rows, placed

PAUSE_S = 0.7
SENTENCE_ENDS = tuple(".?!।॥。؟۔")
SENTENCE_END_S = 0.3  # Where a long piece must be cut, a full stop is worth this much pause.
LONG_TAG_S = 2.0


class Misaligned(Exception):
    """Our fault, never the captions'."""


def pieces_of(words: Rows, turns: Rows, speech: Rows, duration_s: float) -> list[list[Any]]:
    """[start_s, end_s, text], then the label if there are turns. Empty `speech` is unknown."""
    groups: list[list[Placed]] = []
    for word in placed(words, turns, speech, duration_s):
        if groups and not _breaks(groups[-1][-1], word):
            groups[-1].append(word)
        else:
            groups.append([word])
    pieces: list[list[Any]] = []
    waiting: list[str] = []  # Words with no time at all join the piece beside them.
    for part in (part for group in groups for part in _short_enough(group)):
        start = max(round(part[0].start_s, 3), pieces[-1][1] if pieces else 0)
        end = min(round(part[-1].end_s, 3), round(start + LONGEST_S, 3), duration_s)
        waiting += [word.text for word in part]
        if start < end:
            pieces.append([start, end, " ".join(waiting), *([part[0].label] if turns else [])])
            waiting = []
    if waiting and pieces:
        pieces[-1][2] = " ".join([pieces[-1][2], *waiting])
    elif waiting:
        label = [groups[0][0].label] if turns else []
        pieces.append([0, min(duration_s, LONGEST_S), " ".join(waiting), *label])
    verify(pieces, words, duration_s)
    return pieces


def verify(pieces: Rows, words: Rows, duration_s: float) -> None:
    reached = 0.0
    for start, end, *_ in pieces:
        if not reached <= start < end <= duration_s or round(end - start, 3) > LONGEST_S:
            raise Misaligned(f"The piece from {start} to {end} s is out of place, or too long.")
        reached = end
    given = " ".join(word[2] for word in sorted(words, key=lambda word: word[0]))
    if " ".join(piece[2] for piece in pieces) != given:
        raise Misaligned("The pieces do not hold the captions' words, once each and in order.")


def _breaks(before: Placed, word: Placed) -> bool:
    if word.overflows:
        return not before.overflows
    interlude = any(is_tag(w.text) and w.end_s - w.start_s >= LONG_TAG_S for w in (before, word))
    return interlude or word.label != before.label or word.start_s - before.end_s >= PAUSE_S


def _short_enough(words: list[Placed]) -> Iterator[list[Placed]]:
    def merit(cut: int) -> tuple[bool, float, int]:
        last = words[cut - 1]
        pause = words[cut].start_s - last.end_s + SENTENCE_END_S * last.text.endswith(SENTENCE_ENDS)
        shorter = min(last.end_s - words[first].start_s, words[-1].end_s - words[cut].start_s)
        return shorter >= LONGEST_S / 6, round(pause, 2), cut

    first = 0
    while first < len(words) - 1 and words[-1].end_s - words[first].start_s > LONGEST_S:
        stop = first + 1
        while words[stop].end_s - words[first].start_s <= LONGEST_S:
            stop += 1
        cut = max(range(first + 1, stop + 1), key=merit)
        yield words[first:cut]
        first = cut
    yield words[first:]
