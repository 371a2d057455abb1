"""Running totals over takes. They add up, so one pass serves every breakdown."""

import unicodedata
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import Any

from collector.corpus.statistics.takes import Drafted, Take
from qc.speech.keywords import folded, words

# Japanese is written in all of these at once.
ONE_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "IDEOGRAPHIC": "CJK"}


class Tally:
    def __init__(self) -> None:
        self.sums: dict[str, float] = defaultdict(int)
        # How often each value was seen. Values are rounded, so that these stay small.
        self.seen: dict[str, Counter[Any]] = defaultdict(Counter)

    def absorb(self, other: "Tally", only: tuple[str, ...] = ()) -> None:
        for name, value in other.sums.items():
            self.sums[name] += value
        for name in only or other.seen:
            self.seen[name].update(other.seen[name])

    def add(self, take: Take) -> None:
        sums, seen, seconds = self.sums, self.seen, take.duration_ms / 1000
        sums["recordings"] += 1
        sums["ms"] += take.duration_ms
        sums["voiced_ms"] += take.voiced_ms
        seen["stimuli"][take.stimulus] += 1
        seen["heard_as"][take.heard_as] += 1
        seen["recording_s"][int(seconds)] += 1
        for start, end in take.segments or [(0, seconds)]:
            seen["segment_s"][int(round(end - start, 3))] += 1
        if take.duration_ms:
            silent_ms = max(take.duration_ms - take.voiced_ms, 0)
            seen["silence"][100 * silent_ms // take.duration_ms] += 1
            if take.turns:
                self._add_turns(take.turns, seconds)
        if take.draft:
            self._add_words(take.draft, take.duration_ms)
            self._add_topic(take.draft, take.off_topic)

    def _add_turns(self, turns: list[tuple[float, float, str]], seconds: float) -> None:
        changes = sum(before[2] != after[2] for before, after in pairwise(turns))
        self.sums["with_turns"] += 1
        self.sums["turn_rates"] += 60 * changes / seconds
        self.seen["voices"][len({label for _, _, label in turns})] += 1
        self.seen["overlap"][round(100 * overlap(turns), 2) if changes else 0.0] += 1
        for start, end, _ in turns:
            self.seen["turn_s"][round(end - start, 2)] += 1

    def _add_words(self, draft: Drafted, duration_ms: int) -> None:
        said = words(folded(draft.text))
        self.sums["drafts"] += 1
        self.sums["drafted_ms"] += duration_ms
        self.sums["words"] += len(said)
        self.seen["words"].update(said)
        for text in [piece[2] for piece in draft.pieces] or [draft.text]:
            if used := frozenset(filter(None, map(script, set(text)))):
                self.seen["scripts"][used] += 1

    def _add_topic(self, draft: Drafted, off_topic: bool) -> None:
        x, y, sums = draft.caption_overlap, draft.frequent_overlap, self.sums
        if draft.relevance is None and x is None and y is None:
            return
        sums["judged"] += 1
        sums["on_topic"] += not off_topic
        sums["overlapping"] += bool(x or y)
        if x is not None and y is not None:
            terms = {"pairs": 1, "x": x, "y": y, "xx": x * x, "yy": y * y, "xy": x * y}
            for name, value in terms.items():
                sums[name] += value


def spoken_s(turns: list[tuple[float, float, str]]) -> float:
    """The time that at least one of these sorted turns covers."""
    total = reach = 0.0
    for start, end, _label in turns:
        total += max(end - max(start, reach), 0)
        reach = max(reach, end)
    return total


def overlap(turns: list[tuple[float, float, str]]) -> float:
    """Of the time when anyone speaks, the share when several do."""
    edges = sorted(
        edge for start, end, label in turns for edge in ((start, 1, label), (end, -1, label))
    )
    speaking: Counter[str] = Counter()
    spoken = shared = 0.0
    for (at, step, label), (until, _, _) in pairwise(edges):
        speaking[label] += step
        voices = sum(count > 0 for count in speaking.values())
        spoken += (until - at) * (voices > 0)
        shared += (until - at) * (voices > 1)
    return shared / spoken if spoken else 0.0


@lru_cache(maxsize=20_000)
def script(character: str) -> str:
    """Empty for digits, marks and punctuation."""
    letter = unicodedata.normalize("NFKC", character)[0]
    if unicodedata.category(letter) not in ("Lu", "Ll", "Lo"):
        return ""
    name = unicodedata.name(letter, "").partition(" ")[0]
    return ONE_SCRIPT.get(name, name)


def quantile(seen: Counter[Any], share: float = 0.5) -> float | None:
    """Halfway between two values where the share falls exactly between them."""
    wanted, passed, values = share * seen.total(), 0, sorted(seen)
    for value, following in pairwise(values + values[-1:]):
        passed += seen[value]
        if passed >= wanted:
            return round((value + following) / 2, 3) if passed == wanted else value
    return None
