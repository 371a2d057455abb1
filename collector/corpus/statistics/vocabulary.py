"""Who used each word. A bit for each breakdown row takes far less room than a set of words each."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

Row = tuple[str, str]  # A question's key and a row's label.


class Vocabulary:
    def __init__(self) -> None:
        self.sayers: Counter[str] = Counter()  # How many people said each word.
        self._bits: dict[Row, int] = {}
        self._rows_of: dict[str, int] = defaultdict(int)

    def add_person(self, words: Collection[str], rows: Iterable[Row]) -> None:
        theirs = sum(self._bits.setdefault(row, 1 << len(self._bits)) for row in rows)
        self.sayers.update(words)
        for word in words:
            self._rows_of[word] |= theirs

    def by_row(self, key: str) -> dict[str, tuple[int, int]]:
        """For each row of a question: its distinct words, and those that no other row has."""
        bits = {label: bit for (asked, label), bit in self._bits.items() if asked == key}
        every = sum(bits.values())
        uses = Counter(rows & every for rows in self._rows_of.values())
        return {
            label: (sum(count for rows, count in uses.items() if rows & bit), uses[bit])
            for label, bit in bits.items()
        }
