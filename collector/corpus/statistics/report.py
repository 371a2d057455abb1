"""Every table about a set of recordings, in the order of showing."""

from collector.corpus.statistics import breakdowns, histograms, language, media, pictures, voices
from collector.corpus.statistics.counting import Counts
from collector.corpus.statistics.tables import Table, ratio


def tables(counts: Counts) -> list[Table]:
    return [
        _totals(counts),
        breakdowns.gender(counts),
        *(breakdowns.amounts(counts, key) for key in counts.questions),
        *(breakdowns.speech(counts, key) for key in counts.questions),
        *(media.table(counts, key) for key in counts.origins),
        histograms.silence(counts),
        histograms.durations(counts),
        pictures.categories(counts),
        pictures.coverage(counts),
        language.words(counts),
        language.topic(counts),
        *voices.gender_check(counts),
        voices.conversation(counts),
        histograms.voices(counts),
        histograms.turns(counts),
    ]


def _totals(counts: Counts) -> Table:
    sums = counts.whole.sums
    rows: list[list[object]] = [
        ["Recordings", sums["recordings"]],
        ["Speakers", sums["speakers"]],
        ["Hours", ratio(sums["ms"], 3_600_000)],
        ["Voiced hours", ratio(sums["voiced_ms"], 3_600_000)],
        ["Pictures described", len(counts.whole.seen["stimuli"].keys() & counts.pictures.keys())],
    ]
    return Table("totals", "Totals", ["Figure", "Value"], rows, "Merged speakers count as one.")
