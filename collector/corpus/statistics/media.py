"""Imported media by domain and by kind of captions, as in Lipi-Ghor's tables 3 and 4."""

from collector.corpus.statistics.counting import Counts
from collector.corpus.statistics.language import words_per_minute
from collector.corpus.statistics.tables import Table, percent, ratio
from collector.corpus.statistics.tally import quantile

HEADINGS = {"domain": "Domain", "captions": "Captions"}
NOTE = (
    "Imports that came with a domain or captions. Speakers is the median for a recording. Speech "
    "ratio is the mean share of a recording that its turns cover."
)


def table(counts: Counts, key: str) -> Table:
    rows = [
        [
            label,
            ratio(tally.sums["ms"], 3_600_000),
            tally.sums["recordings"],
            words_per_minute(tally),
            quantile(tally.seen["voices"]),
            percent(tally.seen["voices"][1], tally.sums["with_turns"]),
            ratio(tally.sums["turn_rates"], tally.sums["with_turns"], 1),
            ratio(tally.sums["speech_ratios"], tally.sums["with_turns"]),
            quantile(tally.seen["turn_s"]),
        ]
        for label, tally in sorted(
            counts.origins[key].items(), key=lambda row: (-row[1].sums["ms"], row[0])
        )
    ]
    columns = [HEADINGS[key], "Hours", "Recordings", "Words a minute", "Speakers", "One voice %"]
    columns += ["Turns a minute", "Speech ratio", "Median turn (s)"]
    return Table(f"media-{key}", f"By {HEADINGS[key].lower()}", columns, rows, NOTE)
