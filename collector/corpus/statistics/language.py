"""What was said: words, and how they bear on the pictures."""

import math
from collections import Counter

from collector.corpus.statistics.counting import Counts
from collector.corpus.statistics.tables import Table, percent, ratio
from collector.corpus.statistics.tally import Tally

DRAFTS = (
    "Word figures come from machine drafts, imported text and captions, not verified transcripts."
)


def words_per_minute(tally: Tally) -> float | None:
    return ratio(tally.sums["words"], tally.sums["drafted_ms"] / 60_000, 1)


def main_script(tally: Tally) -> str:
    pieces: Counter[str] = Counter()
    for scripts, count in tally.seen["scripts"].items():
        pieces.update(dict.fromkeys(scripts, count))
    return max(sorted(pieces), key=pieces.__getitem__, default="")


def code_switched(tally: Tally, script: str) -> float | None:
    pieces = tally.seen["scripts"]
    return percent(pieces.total() - pieces[frozenset([script])], pieces.total(), 3)


def words(counts: Counts) -> Table:
    whole, said = counts.whole, counts.whole.seen["words"]
    unshared = sum(count for word, count in said.items() if counts.vocabulary.sayers[word] == 1)
    unknown = percent(unshared, said.total(), 2) if whole.sums["speakers"] > 1 else None
    rows: list[list[object]] = [
        ["Recordings with a draft", whole.sums["drafts"]],
        ["Words", said.total()],
        ["Words a minute", words_per_minute(whole)],
        ["Vocabulary", len(said)],
        ["Out of vocabulary (%)", unknown],
        ["Code-switched (%)", code_switched(whole, main_script(whole))],
    ]
    note = (
        f"{DRAFTS} Minutes include pauses. Out of vocabulary: spoken words that no other speaker "
        "used. Code-switched: pieces of a draft with a letter outside the corpus's main script."
    )
    return Table("words", "Words", ["Figure", "Value"], rows if said else [], note)


def topic(counts: Counts) -> Table:
    sums = counts.whole.sums
    rows: list[list[object]] = [
        ["Recordings judged", sums["judged"]],
        ["On topic (%)", percent(sums["on_topic"], sums["judged"])],
        ["With either overlap above zero (%)", percent(sums["overlapping"], sums["judged"])],
        ["Recordings with both overlaps", sums["pairs"]],
        ["Correlation of the two overlaps", _correlation(sums)],
    ]
    note = (
        "From machine drafts. On topic: not flagged as off topic. A draft's overlaps are with its "
        "picture's captions and with the words that others most often said about it."
    )
    return Table("topic", "Topic", ["Figure", "Value"], rows if sums["judged"] else [], note)


def _correlation(sums: dict[str, float]) -> float | None:
    """Pearson's. An overlap that never varies has none."""
    n, x, y = sums["pairs"], sums["x"], sums["y"]
    spreads = n * sums["xx"] - x * x, n * sums["yy"] - y * y
    if min(spreads) <= 1e-9 * n * n:
        return None
    return round((n * sums["xy"] - x * y) / math.sqrt(spreads[0] * spreads[1]), 2)
