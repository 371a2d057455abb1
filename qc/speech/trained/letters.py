"""Model which letter comes next in a language, from the letters before it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

ORDER = 6
MOST_LETTERS = 1_000_000  # Counting more takes hundreds of megabytes.
DISCOUNT = 0.9
Counts = dict[str, dict[str, int]]  # What came before, then the next letter.


def count(texts: Iterable[str]) -> Counts:
    """Count for Kneser-Ney smoothing: a shorter run counts the letters that it has followed."""
    runs: Counter[str] = Counter()
    read = 0
    for text in texts:
        if (read := read + len(text)) > MOST_LETTERS:
            break
        padded = f"{' ' * (ORDER - 1)}{text} "
        runs.update(padded[at : at + ORDER] for at in range(len(text) + 1))
    counts: Counts = defaultdict(dict)
    for _ in range(ORDER):
        for run, times in runs.items():
            counts[run[:-1]][run[-1]] = times
        runs = Counter(run[1:] for run in runs)
    return dict(counts)


class Letters:
    """An interpolated n-gram model of letters."""

    def __init__(self, counts: Counts) -> None:
        self.counts = counts
        self.totals = {before: sum(after.values()) for before, after in counts.items()}
        self._smoothed = lru_cache(maxsize=100_000)(self._smooth)

    def chance(self, text: str, letter: str) -> float:
        """Return the probability that this letter follows this text."""
        return self._smoothed(text[1 - ORDER :].rjust(ORDER - 1), letter)

    def _smooth(self, before: str, letter: str) -> float:
        vaguer = self._smoothed(before[1:], letter) if before else 1 / len(self.counts[""])
        if (after := self.counts.get(before)) is None:
            return vaguer
        seen = max(after.get(letter, 0) - DISCOUNT, 0)
        return (seen + DISCOUNT * len(after) * vaguer) / self.totals[before]
