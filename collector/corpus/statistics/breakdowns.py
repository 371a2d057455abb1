"""Speakers and their speech, by each profile question."""

from collector.corpus.statistics import language
from collector.corpus.statistics.counting import Counts
from collector.corpus.statistics.people import NOT_GIVEN, OTHER
from collector.corpus.statistics.tables import Table, percent, ratio
from collector.corpus.statistics.tally import Tally, quantile


def gender(counts: Counts) -> Table:
    whole, rows = counts.whole.sums, []
    for label, tally in _ordered(counts, "gender"):
        takes, speakers = tally.sums["recordings"], tally.sums["speakers"]
        shares = percent(takes, whole["recordings"], 3), percent(speakers, whole["speakers"], 3)
        rows.append([label, takes, shares[0], speakers, shares[1]])
    columns = ["Gender", "Recordings", "% of recordings", "Speakers", "% of speakers"]
    return Table("gender", "Gender", columns, rows, "As speakers gave it.", "bars", [2, 4])


def amounts(counts: Counts, key: str) -> Table:
    rows = []
    for label, tally in _ordered(counts, key):
        sums, minutes = tally.sums, tally.sums["ms"] / 60_000
        rows.append(
            [
                label,
                sums["speakers"],
                sums["recordings"],
                len(tally.seen["stimuli"].keys() & counts.pictures.keys()),
                round(minutes, 3),
                ratio(minutes, sums["recordings"], 4),
                _mean_age(tally, counts.fewest),
            ]
        )
    question = counts.questions[key]
    columns = [
        question,
        "Speakers",
        "Recordings",
        "Pictures",
        "Minutes",
        "Mean minutes",
        "Mean age",
    ]
    note = "Mean minutes are per recording. Age is in years on joining, and counts a person once."
    return Table(f"by-{key}", f"{question}: recordings", columns, rows, note, "bars", [4], key)


def speech(counts: Counts, key: str) -> Table:
    vocabularies, rows = counts.vocabulary.by_row(key), []
    several = sum(distinct > 0 for distinct, _ in vocabularies.values()) > 1
    script = language.main_script(counts.whole)
    for label, tally in _ordered(counts, key):
        sums, (distinct, alone) = tally.sums, vocabularies[label]
        if not (sums["drafts"] or sums["with_turns"]):
            continue
        rows.append(
            [
                label,
                language.words_per_minute(tally),
                distinct,
                percent(alone, distinct) if several else None,
                language.code_switched(tally, script),
                percent(sums["on_topic"], sums["judged"]),
                percent(tally.seen["voices"][1], sums["with_turns"]),
                ratio(sums["turn_rates"], sums["with_turns"], 1),
                quantile(tally.seen["turn_s"]),
            ]
        )
    question = counts.questions[key]
    columns = [question, "Words a minute", "Vocabulary", "OOV %", "Code-switched %", "On topic %"]
    columns += ["One voice %", "Turns a minute", "Median turn (s)"]
    note = f"{language.DRAFTS} OOV is the share of a row's vocabulary that no other row has."
    return Table(f"speech-by-{key}", f"{question}: speech", columns, rows, note, question=key)


def _mean_age(tally: Tally, fewest: int) -> int | None:
    """In whole years: two finer means could be subtracted to give one person's age."""
    aged = tally.sums["aged"]
    return round(tally.sums["years"] / aged) if aged >= fewest else None


def _ordered(counts: Counts, key: str) -> list[tuple[str, Tally]]:
    return sorted(
        counts.rows[key].items(),
        key=lambda row: (row[0] in (OTHER, NOT_GIVEN), -row[1].sums["ms"], row[0]),
    )
