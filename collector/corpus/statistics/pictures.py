"""How well the recordings cover the pool's pictures."""

from collections import Counter, defaultdict

from collector.corpus.statistics.counting import Counts
from collector.corpus.statistics.histograms import whole_numbers
from collector.corpus.statistics.people import MOST_ROWS, OTHER
from collector.corpus.statistics.tables import Table, percent


def categories(counts: Counts) -> Table:
    largest = dict(Counter(counts.pictures.values()).most_common(MOST_ROWS))
    takes = defaultdict(list)
    for picture, category in counts.pictures.items():
        label = (category or "No category") if category in largest else OTHER
        takes[label].append(counts.whole.seen["stimuli"][picture])
    rows = []
    for label, each in sorted(takes.items(), key=lambda row: (-len(row[1]), row[0])):
        described = sum(map(bool, each))
        rows.append([label, len(each), described, percent(described, len(each)), sum(each)])
    columns = ["Category", "Pictures", "Described", "Covered %", "Recordings"]
    note = "Every picture in the pool, retired ones included."
    return Table("categories", "Picture categories", columns, rows, note, "bars", [1, 2])


def coverage(counts: Counts) -> Table:
    takes = Counter(counts.whole.seen["stimuli"][picture] for picture in counts.pictures)
    rows = whole_numbers((0, 1, 2, 5, 10, 20, 50, 100, 500), takes)
    columns, note = ["Recordings", "Pictures"], "How many pictures were described how often."
    return Table("coverage", "Recordings per picture", columns, rows, note, "histogram", [1])
