"""Builds every table about a set of recordings from their counts.

The tables cover languages, speakers and their speech by each profile question, imported media, the
spread of silence and durations, the pool's pictures, words and topic, and what the voice models
found: gender, and who spoke when.
"""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from collector.statistics.counts import (
    MOST_ROWS,
    NOT_GIVEN,
    THE_REST,
    TOO_FEW,
    Counts,
    Tally,
    quantile,
    row_label,
)
from collector.statistics.tables import Table, percent, ratio

TEXT_NOTE = (
    "Words come from a recording's verified transcript, or else from its draft, imported text or "
    "captions. Tags and sentences read aloud are left out."
)
TURNS_NOTE = "From verified transcripts, or else as imported or as a machine heard it."
OOV_NOTE = "OOV is the share of a row's vocabulary that no other row has."
RANGES_NOTE = "A range includes its lower end."
MEDIA_HEADINGS = {"domain": "Domain", "captions": "Captions", "channel": "Channel"}
MEDIA_NOTE = (
    "Imports that came with a domain, captions or a channel. Speakers is the median for a "
    "recording. Speech ratio is the mean share of a recording that its turns cover."
)
STYLES = {False: "Spontaneous", True: "Read"}
GENDERS = ("female", "male")


def tables(counts: Counts) -> list[Table]:
    """Return every table, in the order of showing."""
    return [
        _totals_table(counts),
        *_languages_table(counts),
        _gender_table(counts),
        *(_amounts_table(counts, key) for key in counts.questions),
        *(_speech_table(counts, key) for key in counts.questions),
        *(_media_table(counts, key) for key in counts.origins),
        *_vocabulary_table(counts),
        _silence_table(counts),
        _durations_table(counts),
        _categories_table(counts),
        _coverage_table(counts),
        _words_table(counts),
        _topic_table(counts),
        *_gender_check_tables(counts),
        _conversation_table(counts),
        _voices_table(counts),
        _turns_table(counts),
    ]


def amounts(sums: Mapping[str, float]) -> list[list[Any]]:
    """Return the rows of the totals that say how much was recorded, and by how many."""
    styles = [
        ["Spontaneous hours", ratio(sums["ms"] - sums["read_ms"], 3_600_000)],
        ["Read hours", ratio(sums["read_ms"], 3_600_000)],
    ]
    return [
        ["Recordings", sums["recordings"]],
        ["Speakers", sums["speakers"]],
        ["Hours", ratio(sums["ms"], 3_600_000)],
        *(styles if sums["read_ms"] else []),
        ["Voiced hours", ratio(sums["voiced_ms"], 3_600_000)],
    ]


def _totals_table(counts: Counts) -> Table:
    sums = counts.whole.sums
    rows = [*amounts(sums), ["Pictures described", sums["pictures"]]]
    if sums["channels"]:
        rows.append(["Channels", sums["channels"]])
    return Table("totals", "Totals", ["Figure", "Value"], rows, "Merged speakers count as one.")


def _languages_table(counts: Counts) -> list[Table]:
    """Tabulate each language's spontaneous and read speech, unless all is one language's own."""
    if len(counts.styles) <= 1 and not counts.whole.sums["read_ms"]:
        return []
    rows = [
        [
            counts.languages.get(code, code),
            STYLES[is_read],
            tally.sums["speakers"],
            tally.sums["recordings"],
            round(tally.sums["ms"] / 60_000, 3),
        ]
        for (code, is_read), tally in sorted(counts.styles.items())
    ]
    columns = ["Language", "Speech", "Speakers", "Recordings", "Minutes"]
    note = (
        "A person counts in each row that they have a recording in. Imports count as spontaneous."
    )
    return [Table("languages", "Languages and kinds of speech", columns, rows, note)]


def _gender_table(counts: Counts) -> Table:
    whole, rows = counts.whole.sums, []
    for label, tally in _ordered(counts.rows["gender"]):
        takes, speakers = tally.sums["recordings"], tally.sums["speakers"]
        shares = percent(takes, whole["recordings"], 3), percent(speakers, whole["speakers"], 3)
        rows.append([label, takes, shares[0], speakers, shares[1]])
    columns = ["Gender", "Recordings", "% of recordings", "Speakers", "% of speakers"]
    return Table("gender", "Gender", columns, rows, "As speakers gave it.", "bars", [2, 4])


def _amounts_table(counts: Counts, key: str) -> Table:
    """Tabulate how much was recorded, by the answers to one question."""
    rows, has_read = [], bool(counts.whole.sums["read_ms"])
    for label, tally in _by_answer(counts, key):
        sums, minutes = tally.sums, tally.sums["ms"] / 60_000
        rows.append(
            [
                label,
                sums["speakers"],
                sums["recordings"],
                sums["pictures"],
                round(minutes, 3),
                ratio(minutes, sums["recordings"], 4),
                _mean_age(tally, counts.fewest),
                *[round(sums["read_ms"] / 60_000, 3)] * has_read,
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
        *["Read minutes"] * has_read,
    ]
    note = "Mean minutes are per recording. Age is in years on joining, and counts a person once."
    return Table(f"by-{key}", f"{question}: recordings", columns, rows, note, "bars", [4], key)


def _speech_table(counts: Counts, key: str) -> Table:
    """Tabulate words, topic and turns, by the answers to one question."""
    rows = []
    for label, tally in _by_answer(counts, key):
        sums = tally.sums
        if not (sums["has_text"] or sums["with_turns"]):
            continue
        rows.append(
            [
                label,
                _words_per_minute(tally),
                sums["vocabulary"],
                _out_of_vocabulary(tally, counts.rows[key]),
                _code_switched(tally),
                percent(sums["on_topic"], sums["judged"]),
                percent(tally.seen["voices"][1], sums["with_turns"]),
                ratio(sums["turn_rates"], sums["with_turns"], 1),
                quantile(tally.seen["turn_s"]),
            ]
        )
    question = counts.questions[key]
    columns = [question, "Words a minute", "Vocabulary", "OOV %", "Code-switched %", "On topic %"]
    columns += ["One voice %", "Turns a minute", "Median turn (s)"]
    note = f"{TEXT_NOTE} {OOV_NOTE}"
    return Table(f"speech-by-{key}", f"{question}: speech", columns, rows, note, question=key)


def _media_table(counts: Counts, key: str) -> Table:
    """Tabulate imports by domain, captions or channel, as in Lipi-Ghor's tables 3 and 4."""
    has_channels = key != "channel" and "channel" in counts.origins
    rows = [
        [
            label,
            ratio(tally.sums["ms"], 3_600_000),
            tally.sums["recordings"],
            _words_per_minute(tally),
            quantile(tally.seen["voices"]),
            percent(tally.seen["voices"][1], tally.sums["with_turns"]),
            ratio(tally.sums["turn_rates"], tally.sums["with_turns"], 1),
            ratio(tally.sums["speech_ratios"], tally.sums["with_turns"]),
            quantile(tally.seen["turn_s"]),
            _hours_of_turns(tally, "overlapped_s"),
            *[tally.sums["channels"]] * has_channels,
        ]
        for label, tally in _ordered(counts.origins[key])
    ]
    columns = [
        MEDIA_HEADINGS[key],
        "Hours",
        "Recordings",
        "Words a minute",
        "Speakers",
        "One voice %",
    ]
    columns += ["Turns a minute", "Speech ratio", "Median turn (s)", "Overlap (h)"]
    columns += ["Channels"] * has_channels
    return Table(f"media-{key}", f"By {MEDIA_HEADINGS[key].lower()}", columns, rows, MEDIA_NOTE)


def _vocabulary_table(counts: Counts) -> list[Table]:
    """Tabulate each domain's words, as in Lipi-Ghor's section 4.2, if there are imported media."""
    if not (domains := counts.origins.get("domain")):
        return []
    rows = [
        [
            label,
            tally.sums["words"],
            tally.sums["vocabulary"],
            _out_of_vocabulary(tally, domains),
            _code_switched(tally),
        ]
        for label, tally in _ordered(domains)
        if tally.sums["words"]
    ]
    columns = ["Domain", "Words", "Vocabulary", "OOV %", "Code-switched %"]
    note = f"{TEXT_NOTE} {OOV_NOTE}"
    return [Table("media-vocabulary", "Vocabulary by domain", columns, rows, note)]


def _silence_table(counts: Counts) -> Table:
    rows = _binned(range(0, 100, 5), counts.whole.seen["silence"], top="–100")
    note = f"The share of a recording in which no speech was measured. {RANGES_NOTE}"
    return Table("silence", "Silence", ["Silence (%)", "Recordings"], rows, note, "histogram", [1])


def _durations_table(counts: Counts) -> Table:
    seen = counts.whole.seen
    rows = _binned(range(0, 130, 10), seen["recording_s"], seen["segment_s"])
    columns = ["Seconds", "Before (recordings)", "After (segments)"]
    title = "Duration before and after segmentation"
    note = f"A recording that was not cut is one segment. {RANGES_NOTE}"
    return Table("durations", title, columns, rows, note, "histogram", [1, 2])


def _categories_table(counts: Counts) -> Table:
    largest = dict(Counter(counts.pictures.values()).most_common(MOST_ROWS))
    takes = defaultdict(list)
    for picture, category in counts.pictures.items():
        label = row_label(category or "No category") if category in largest else THE_REST
        takes[label].append(counts.whole.seen["stimuli"][picture])
    rows = []
    for label, each in sorted(takes.items(), key=lambda row: (-len(row[1]), row[0])):
        described = sum(map(bool, each))
        rows.append([label, len(each), described, percent(described, len(each)), sum(each)])
    columns = ["Category", "Pictures", "Described", "Covered %", "Recordings"]
    note = "Every picture in the pool, retired ones included."
    return Table("categories", "Picture categories", columns, rows, note, "bars", [1, 2])


def _coverage_table(counts: Counts) -> Table:
    takes = Counter(counts.whole.seen["stimuli"][picture] for picture in counts.pictures)
    rows = _binned_integers((0, 1, 2, 5, 10, 20, 50, 100, 500), takes)
    columns, note = ["Recordings", "Pictures"], "How many pictures were described how often."
    return Table("coverage", "Recordings per picture", columns, rows, note, "histogram", [1])


def _words_table(counts: Counts) -> Table:
    whole, sums = counts.whole, counts.whole.sums
    unknown = percent(sums["unshared_words"], sums["words"], 2) if sums["speakers"] > 1 else None
    rows: list[list[object]] = [
        ["Recordings with text", sums["has_text"]],
        ["Of those, verified", sums["is_verified"]],
        ["Words", sums["words"]],
        ["Words a minute", _words_per_minute(whole)],
        ["Vocabulary", sums["vocabulary"]],
        ["Out of vocabulary (%)", unknown],
        ["Code-switched (%)", _code_switched(whole)],
    ]
    note = (
        f"{TEXT_NOTE} Minutes include pauses. Out of vocabulary: spoken words that no other "
        "speaker used. Code-switched: pieces of text with a letter outside its language's script."
    )
    return Table("words", "Words", ["Figure", "Value"], rows if sums["words"] else [], note)


def _topic_table(counts: Counts) -> Table:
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


def _gender_check_tables(counts: Counts) -> list[Table]:
    """Return the confusion matrix of given and estimated gender, and its scores."""
    by_gender = counts.rows["gender"]
    rows = {
        said: by_gender[said.capitalize()].seen["heard_gender"]
        for said in GENDERS
        if said.capitalize() in by_gender
    }
    given = {said: sum(row[each] for each in GENDERS) for said, row in rows.items()}
    total, agreed = sum(given.values()), sum(row[said] for said, row in rows.items())
    f1 = {
        said: 2 * rows[said][said] / (count + sum(row[said] for row in rows.values()))
        for said, count in given.items()
        if count
    }
    matrix = [
        [said.capitalize(), rows[said]["female"], rows[said]["male"], percent(score, 1, 3)]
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


def _conversation_table(counts: Counts) -> Table:
    sums, seen = counts.whole.sums, counts.whole.seen
    voices, turns, with_turns = seen["voices"], seen["turn_s"], sums["with_turns"]
    crowded = sum(count for number, count in voices.items() if number >= 10)
    short = sum(count for seconds, count in turns.items() if seconds < 2)
    rows: list[list[object]] = [
        ["Recordings with turns", with_turns],
        ["Speakers per recording, median", quantile(voices)],
        ["Speakers per recording, lower quartile", quantile(voices, 0.25)],
        ["Speakers per recording, upper quartile", quantile(voices, 0.75)],
        ["With one speaker (%)", percent(voices[1], with_turns)],
        ["With ten or more (%)", percent(crowded, with_turns)],
        ["Turns a minute, mean", ratio(sums["turn_rates"], with_turns, 1)],
        ["Overlap, median (%)", quantile(seen["overlap"])],
        ["Turn duration, median (s)", quantile(turns)],
        ["Turns under 2 s (%)", percent(short, turns.total())],
        ["Speech in turns (hours)", _hours_of_turns(counts.whole, "spoken_s")],
        ["Overlapped speech (hours)", _hours_of_turns(counts.whole, "overlapped_s")],
    ]
    note = (
        f"{TURNS_NOTE} Turns a minute counts changes of speaker. Overlap is the share of a "
        "recording's speech in which several people speak at once."
    )
    return Table(
        "conversation", "Conversation", ["Figure", "Value"], rows if with_turns else [], note
    )


def _voices_table(counts: Counts) -> Table:
    rows = _binned_integers((1, 2, 3, 4, 5, 10), counts.whole.seen["voices"])
    columns = ["Speakers", "Recordings"]
    return Table("voices", "Speakers per recording", columns, rows, TURNS_NOTE, "histogram", [1])


def _turns_table(counts: Counts) -> Table:
    rows = _binned((0, 0.5, 1, 2, 5, 10, 20, 30, 60), counts.whole.seen["turn_s"])
    note = f"{TURNS_NOTE} {RANGES_NOTE}"
    return Table("turns", "Turn durations", ["Seconds", "Turns"], rows, note, "histogram", [1])


def _ordered(rows: dict[str, Tally]) -> list[tuple[str, Tally]]:
    """Return a breakdown's rows, most audio first, with the pooled ones and Not given last."""
    return sorted(
        rows.items(),
        key=lambda row: (row[0] in (TOO_FEW, THE_REST, NOT_GIVEN), -row[1].sums["ms"], row[0]),
    )


def _by_answer(counts: Counts, key: str) -> list[tuple[str, Tally]]:
    """Return a question's rows as `_ordered` does, but age bands from the youngest."""
    rows = _ordered(counts.rows[key])
    return sorted(rows, key=lambda row: _lowest_age(row[0])) if key == "age_band" else rows


def _lowest_age(band: str) -> float:
    if band.startswith("<"):
        return 0
    return int(found[0]) if (found := re.match(r"\d+", band)) else math.inf


def _mean_age(tally: Tally, fewest: int) -> int | None:
    """Return the mean age, or None for fewer than `fewest` people.

    It is in whole years, since two finer means could be subtracted to give one person's age.
    """
    aged = tally.sums["aged"]
    return round(tally.sums["years"] / aged) if aged >= fewest else None


def _words_per_minute(tally: Tally) -> float | None:
    return ratio(tally.sums["words"], tally.sums["text_ms"] / 60_000, 1)


def _out_of_vocabulary(tally: Tally, rows: dict[str, Tally]) -> float | None:
    """Return the percentage of a row's vocabulary that is its own, if another row has any."""
    several = sum(each.sums["vocabulary"] > 0 for each in rows.values()) > 1
    return percent(tally.sums["own_vocabulary"], tally.sums["vocabulary"]) if several else None


def _code_switched(tally: Tally) -> float | None:
    return percent(tally.sums["switched"], tally.sums["pieces"], 3)


def _hours_of_turns(tally: Tally, seconds: str) -> float | None:
    return ratio(tally.sums[seconds], 3600, 3) if tally.sums["with_turns"] else None


def _correlation(sums: dict[str, float]) -> float | None:
    """Return Pearson's correlation of the two overlaps, or None if either never varies."""
    n, x, y = sums["pairs"], sums["x"], sums["y"]
    spreads = n * sums["xx"] - x * x, n * sums["yy"] - y * y
    if min(spreads) <= 1e-9 * n * n:
        return None
    return round((n * sums["xy"] - x * y) / math.sqrt(spreads[0] * spreads[1]), 2)


def _binned(edges: Sequence[float], *series: Counter[Any], top: str = "+") -> list[list[Any]]:
    """Return a row for each range, with a column for each series. The last range is open."""
    labels = [f"{low}–{high}" for low, high in pairwise(edges)] + [f"{edges[-1]}{top}"]
    rows: list[list[Any]] = [[label] + [0] * len(series) for label in labels]
    for column, seen in enumerate(series, 1):
        for value, count in seen.items():
            rows[max(bisect_right(edges, value) - 1, 0)][column] += count
    return rows if any(series) else []


def _binned_integers(edges: Sequence[int], seen: Counter[int]) -> list[list[Any]]:
    """Return rows as `_binned` does, with labels that include both ends of each range."""
    rows = _binned(edges, seen)
    for row, (low, high) in zip(rows, pairwise(edges), strict=False):
        row[0] = str(low) if high == low + 1 else f"{low}–{high - 1}"
    return rows
