"""What the voice models heard: gender, and who spoke when."""

from collector.corpus.statistics.counting import Counts
from collector.corpus.statistics.tables import Table, percent, ratio
from collector.corpus.statistics.tally import quantile

GENDERS = ("female", "male")


def gender_check(counts: Counts) -> list[Table]:
    """The confusion matrix, and its scores."""
    by_gender = counts.rows["gender"]
    heard = {
        said: by_gender[said.capitalize()].seen["heard_as"]
        for said in GENDERS
        if said.capitalize() in by_gender
    }
    given = {said: sum(row[each] for each in GENDERS) for said, row in heard.items()}
    total, agreed = sum(given.values()), sum(row[said] for said, row in heard.items())
    f1 = {
        said: 2 * heard[said][said] / (count + sum(row[said] for row in heard.values()))
        for said, count in given.items()
        if count
    }
    matrix = [
        [said.capitalize(), heard[said]["female"], heard[said]["male"], percent(score, 1, 3)]
        for said, score in f1.items()
    ]
    scores: list[list[object]] = [
        ["Recordings compared", total],
        ["Disagreements", total - agreed],
        ["Disagreements (%)", percent(total - agreed, total, 2)],
        ["Weighted F1 (%)", percent(sum(f1[said] * given[said] for said in f1), total, 3)],
    ]
    columns = ["The speaker said", "Heard as female", "Heard as male", "F1 %"]
    guess = "By recordings. A machine's guess, made only with consent."
    weights = "Each gender's F1 is weighted by its recordings."
    return [
        Table("gender-matrix", "Gender, said and heard", columns, matrix, guess),
        Table(
            "gender-scores", "Gender agreement", ["Figure", "Value"], scores * bool(total), weights
        ),
    ]


def conversation(counts: Counts) -> Table:
    sums, seen = counts.whole.sums, counts.whole.seen
    voices, turns, heard = seen["voices"], seen["turn_s"], sums["with_turns"]
    crowded = sum(count for number, count in voices.items() if number >= 10)
    short = sum(count for seconds, count in turns.items() if seconds < 2)
    rows: list[list[object]] = [
        ["Recordings with turns", heard],
        ["Speakers per recording, median", quantile(voices)],
        ["Speakers per recording, lower quartile", quantile(voices, 0.25)],
        ["Speakers per recording, upper quartile", quantile(voices, 0.75)],
        ["With one speaker (%)", percent(voices[1], heard)],
        ["With ten or more (%)", percent(crowded, heard)],
        ["Turns a minute, mean", ratio(sums["turn_rates"], heard, 1)],
        ["Overlap, median (%)", quantile(seen["overlap"])],
        ["Turn duration, median (s)", quantile(turns)],
        ["Turns under 2 s (%)", percent(short, turns.total())],
    ]
    note = (
        "As a machine heard it. Turns a minute counts changes of speaker. Overlap is the share of "
        "a recording's speech in which several people speak at once."
    )
    return Table("conversation", "Conversation", ["Figure", "Value"], rows if heard else [], note)
