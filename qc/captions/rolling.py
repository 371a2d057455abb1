"""Rolling captions show each line again as it scrolls up. This keeps its first showing.

Whether captions roll is decided for the whole file, so that in ordinary ones a line that was
said twice stays.
"""

from itertools import pairwise

from qc.captions.cues import Cue

HOLD_S = 0.05  # YouTube holds a finished line for 10 ms before it scrolls.
MAX_GAP_S = 0.5
MAX_ROWS = 4


def unrolled(cues: list[Cue]) -> list[Cue]:
    pairs = list(pairwise(cues))
    holds = sum(_is_hold(cue) and _carried(before, cue) > 0 for before, cue in pairs)
    grown = sum(0 < _carried(before, cue) < len(cue.words) for before, cue in pairs)
    has_holds = holds > len(pairs) / 10
    if not has_holds and grown < max(2, len(pairs) / 3):
        return cues
    fresh = cues[:1]
    for before, cue in pairs:
        carried = _carried(before, cue, held=has_holds)
        fresh.append(Cue(cue.start_s, cue.end_s, [cue.words[carried:]]))
    return fresh


def _is_hold(cue: Cue) -> bool:
    return cue.end_s - cue.start_s <= HOLD_S


def _carried(before: Cue, cue: Cue, *, held: bool = False) -> int:
    """How many of a cue's first words were on the screen already."""
    old, new = ([[w.text for w in line] for line in each.lines if line] for each in (before, cue))
    if not (old and new) or (not held and cue.start_s - before.end_s > MAX_GAP_S):
        return 0
    if not _is_hold(cue) and (not cue.lines[0] or (held and _has_times(cue))):
        return 0  # The screen was cleared, or the top line is being spoken now.
    most = len(new) if _is_hold(cue) or len(new) == 1 else len(new) - 1
    for rows in range(min(most, len(old), MAX_ROWS), 0, -1):
        if old[-rows:] == new[:rows]:
            return sum(map(len, new[:rows]))
    if held:  # Around a hold the top line is the old one, even if someone has corrected it.
        return len(cue.lines[0]) if _is_hold(before) or _is_hold(cue) else 0
    # Live captions also grow word by word.
    words = [word.text for word in cue.words]
    for rows in range(min(len(old), MAX_ROWS), 0, -1):
        shown = [word for line in old[-rows:] for word in line]
        if words[: len(shown)] == shown:
            return len(shown)
    return 0


def _has_times(cue: Cue) -> bool:
    return any(word.start_s is not None for word in cue.lines[0])
