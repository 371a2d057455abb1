"""Tallies a set of recordings, as a whole and for every row of every breakdown."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from collector.campaigns.models import Campaign, Speaker
from collector.campaigns.questions import answer_labels
from collector.corpus.ages import age_on, band_of
from collector.statistics.takes import Parts, Takes
from collector.statistics.words import unpack
from qc.speech.languages import is_code_switched

# Rows that pool several answers. A real answer that reads like one is put in quotes.
TOO_FEW, THE_REST = "(too few to show)", "(all the rest)"
NOT_GIVEN = "Not given"
# A question that takes free text can have as many answers as speakers.
MOST_ROWS = 40
ORIGINS = ("domain", "captions", "channel")
ROW_COUNTERS = ("heard_gender", "voices", "turn_s")  # The others are kept only for the whole.
IN_HUNDREDTHS = ("turn_s", "overlap")
TAKES_AT_ONCE = 20_000


class Person(NamedTuple):
    """A speaker's age on joining, and the row that they fall in for each profile question."""

    age: int | None
    rows: dict[str, str]  # By the question's key.


@dataclass
class Tally:
    """The totals of some takes, and how often each value of a measure was seen in them."""

    sums: dict[str, float] = field(default_factory=lambda: defaultdict(int))
    seen: dict[str, Counter[Any]] = field(default_factory=lambda: defaultdict(Counter))


@dataclass
class Counts:
    """The tallies for the whole set, by kind of speech, by profile answer, and by origin."""

    questions: dict[str, str]
    pictures: dict[int, str]  # The category of each picture in the pool.
    languages: dict[str, str]  # The name of each code.
    fewest: int  # No mean age is given for fewer people.
    whole: Tally
    styles: dict[tuple[str, bool], Tally]  # By a language's code, and whether it was read.
    rows: dict[str, dict[str, Tally]]  # By a question's key, and then a row's label.
    origins: dict[str, dict[str, Tally]]  # By those of ORIGINS that any import has.


def count(campaign: Campaign, takes: Takes, fewest: int = 1) -> Counts:
    """Tally the takes. An answer that fewer than `fewest` people gave counts as TOO_FEW."""
    pictures = campaign.pool.filter(stimulus__kind="picture")
    categories = dict(pictures.values_list("stimulus", "stimulus__category"))
    ids, first, person = np.unique(takes["person"], return_index=True, return_inverse=True)
    asked, profiles = questions(campaign), _people(campaign, set(ids.tolist()), fewest)
    nobody = Person(None, dict.fromkeys(asked, NOT_GIVEN))
    people = [profiles.get(pk, nobody) for pk in ids.tolist()]
    # A person's age goes with their first take, so that it is added once.
    ages = np.full(len(takes), np.nan)
    ages[first] = [np.nan if each.age is None else each.age for each in people]
    measures = _Measures(takes, ages, categories)

    whole = measures.tally(["all"], np.zeros(len(takes), int), measures.seen).get("all", Tally())
    whole.sums |= {"unshared_words": _unshared_words(takes)} | _overlap_sums(takes)
    styles = [(label, is_read) for label in takes.labels for is_read in (False, True)]
    return Counts(
        asked,
        categories,
        dict(campaign.languages.values_list("code", "name")),
        fewest,
        whole,
        measures.tally(styles, 2 * takes["language"] + takes["is_read"], ()),
        {key: measures.tally([each.rows[key] for each in people], person) for key in asked},
        _by_origin(measures),
    )


def questions(campaign: Campaign) -> dict[str, str]:
    """Return the label of each question that figures are broken down by, gender first.

    Age bands are among them where an import gave some, since those have no mean.
    """
    asked = {"gender": "Gender"} | {each["key"]: each["label"] for each in campaign.questions}
    has_bands = campaign.speakers.exclude(age_band="").exists()
    return asked | ({"age_band": "Age band"} if has_bands else {})


def row_label(answer: str) -> str:
    """Return the label of a real answer's row, which is never that of a pooled one."""
    return f"“{answer}”" if " ".join(answer.lower().split()) in (TOO_FEW, THE_REST) else answer


def quantile(seen: Counter[Any], share: float = 0.5) -> float | None:
    """Return the value at this share of those counted, or the midpoint if it falls between two."""
    wanted, passed, values = share * seen.total(), 0, sorted(seen)
    for value, following in pairwise(values + values[-1:]):
        passed += seen[value]
        if passed >= wanted:
            return round((value + following) / 2, 3) if passed == wanted else value
    return None


def _people(campaign: Campaign, wanted: Collection[int], fewest: int) -> dict[int, Person]:
    """Return the wanted speakers' ages and rows, with rare answers pooled."""
    labels = {("gender", value): value.capitalize() for value in Speaker.Gender.values} | {
        (key, value): label
        for key, choices in answer_labels(campaign).items()
        for value, label in choices.items()
    }
    keys, found = list(questions(campaign)), {}
    profiles = campaign.speakers.values_list(
        "pk", "gender", "answers", "birth_year", "birth_month", "age_band", "joined_at"
    )
    for pk, gender, answers, year, month, band, joined in profiles:
        if pk in wanted:
            age = age_on(joined, year, month, band)
            given = answers | {"gender": gender, "age_band": band_of(age, band)}
            said = {key: given.get(key) or NOT_GIVEN for key in keys}
            found[pk] = Person(age, {k: row_label(labels.get((k, v), v)) for k, v in said.items()})
    for key in keys:
        held = Counter(person.rows[key] for person in found.values())
        commonest = dict(held.most_common(MOST_ROWS))
        for person in found.values():
            if held[person.rows[key]] < fewest:
                person.rows[key] = TOO_FEW
            elif person.rows[key] not in commonest:
                person.rows[key] = THE_REST
    return found


class _Measures:
    """What each take adds to a tally."""

    def __init__(self, takes: Takes, ages: NDArray, pictures: Collection[int]) -> None:
        self.takes, self.ages = takes, ages
        ms, voices, spoken_s = takes["ms"], takes["voices"], takes["spoken_s"]
        silence = 100 * np.maximum(ms - takes["voiced_ms"], 0) // np.maximum(ms, 1)
        overlap = np.round(10_000 * takes["overlapped_s"] / np.maximum(spoken_s, 1e-9))
        is_picture = np.isin(takes["stimulus"], list(pictures))
        # Only how many different values a row has is kept of these.
        self.distinct = {
            "speakers": _where(takes["person"], takes["person"] > 0),
            "channels": _where(takes["channel"], takes["channel"] > 0),
            "pictures": _where(takes["stimulus"], is_picture),
        }
        self.seen = {
            "stimuli": self.distinct["pictures"],
            "heard_gender": _where(takes["heard_gender"], takes["heard_gender"] > 0),
            "recording_s": _where(ms // 1000, ms >= 0),
            "segment_s": takes.parts["segment_s"],
            "silence": _where(silence, ms > 0),
            "voices": _where(voices, voices > 0),
            "overlap": _where(overlap, voices > 0),
            "turn_s": takes.parts["turn_s"],
        }
        self.sums = dict(self._sums())

    def tally(
        self, labels: Sequence[Any], place: NDArray, counters: Collection[str] = ROW_COUNTERS
    ) -> dict[Any, Tally]:
        """Tally each take under the label at its place. One whose label is None is left out."""
        numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
        row = np.array([numbers[label] for label in labels], int)[place]
        sizes = np.bincount(row)
        tallies = {n: Tally() for n in np.flatnonzero(sizes).tolist()}
        sums = {name: np.bincount(row, values) for name, values in self.sums.items()}
        for name, parts in self.distinct.items():
            sums[name] = np.bincount(_pairs(row, parts)[0], minlength=len(sizes))
        for name, totals in (sums | {"recordings": sizes}).items():
            is_whole = name not in self.sums or self.sums[name].dtype != float
            for n, tally in tallies.items():
                tally.sums[name] = (int if is_whole else float)(totals[n])
        for name in counters:
            self._add_counters(name, row, tallies)
        found = {label: n for label, n in numbers.items() if n in tallies and label is not None}
        self._add_vocabularies(row, {n: tallies[n] for n in found.values()})
        return {label: tallies[n] for label, n in found.items()}

    def _sums(self) -> Iterator[tuple[str, NDArray]]:
        takes = self.takes
        for name in (
            "ms",
            "voiced_ms",
            "words",
            "has_text",
            "is_verified",
            "spoken_s",
            "overlapped_s",
        ):
            yield name, takes[name]
        ms, per_ms = takes["ms"], 1 / np.maximum(takes["ms"], 1)
        yield "read_ms", ms * takes["is_read"]
        yield "text_ms", ms * takes["has_text"]
        yield "aged", ~np.isnan(self.ages)
        yield "years", np.nan_to_num(self.ages)
        yield "with_turns", takes["voices"] > 0
        yield "turn_rates", 60_000 * takes["changes"] * per_ms
        yield "speech_ratios", np.minimum(1000 * takes["spoken_s"] * per_ms, 1)
        piece = takes.parts["scripts"].take
        yield "pieces", np.bincount(piece, minlength=len(takes))
        yield "switched", np.bincount(piece[_is_switched(takes)], minlength=len(takes))
        x, y = takes["caption_overlap"], takes["frequent_overlap"]
        judged = ~(np.isnan(x) & np.isnan(y) & np.isnan(takes["relevance"]))
        yield "judged", judged
        yield "on_topic", judged & ~takes["off_topic"]
        yield "overlapping", (x > 0) | (y > 0)

    def _add_counters(self, name: str, row: NDArray, tallies: dict[int, Tally]) -> None:
        rows, values, times = _pairs(row, self.seen[name])
        if name in IN_HUNDREDTHS:
            values = values / 100
        elif name == "heard_gender":
            values = np.array(self.takes.labels, object)[values]
        for n, tally in tallies.items():
            own = slice(*np.searchsorted(rows, [n, n + 1]))
            seen = zip(values[own].tolist(), times[own].tolist(), strict=True)
            tally.seen[name] = Counter(dict(seen))

    def _add_vocabularies(self, row: NDArray, tallies: dict[int, Tally]) -> None:
        """Count each row's distinct words, and those that no other row has."""
        has = np.zeros((len(tallies), self.takes.lexicon.word_count), bool)
        for own, n in zip(has, tallies, strict=True):
            said = self.takes["said"][row == n]
            for start in range(0, len(said), TAKES_AT_ONCE):
                own[unpack(said[start : start + TAKES_AT_ONCE])] = True
        in_one = has.sum(axis=0, dtype=np.int16) == 1
        for own, tally in zip(has, tallies.values(), strict=True):
            tally.sums["vocabulary"] = int(np.count_nonzero(own))
            tally.sums["own_vocabulary"] = int(np.count_nonzero(own & in_one))


def _by_origin(measures: _Measures) -> dict[str, dict[str, Tally]]:
    """Tally the imports that have any of ORIGINS by each, with all but the longest pooled."""
    takes, found = measures.takes, {}
    is_media = np.any([takes[key] for key in ORIGINS], axis=0)
    for key in ORIGINS if is_media.any() else ():
        if key == "channel" and not takes[key].any():
            continue
        ms = np.bincount(takes[key], (takes["ms"] + 1) * (takes[key] > 0), len(takes.labels))
        longest = set(np.argsort(-ms, kind="stable")[:MOST_ROWS].tolist())
        labels = [row_label(it) if n in longest else THE_REST for n, it in enumerate(takes.labels)]
        labels[0] = NOT_GIVEN
        if key == "captions":
            labels = ["None", *map(str.title, labels[1:])]
        found[key] = measures.tally([None, *labels], (takes[key] + 1) * is_media)
    return found


def _unshared_words(takes: Takes) -> int:
    """Count the spoken words that only one person used. A source stands in for unknown speakers."""
    voice = np.where(takes["person"], takes["person"], -takes["source"])
    order = np.argsort(voice)
    uses, users = np.zeros((2, takes.lexicon.word_count), int)
    for theirs in np.split(takes["said"][order], np.flatnonzero(np.diff(voice[order])) + 1):
        said = unpack(theirs).astype(int)
        np.add.at(uses, said, 1)
        users[said] += 1  # Once for each word, however often it is named.
    return int(uses[users == 1].sum())


def _overlap_sums(takes: Takes) -> dict[str, float]:
    """Return the sums that give the correlation of a draft's two overlaps."""
    both = ~np.isnan(takes["caption_overlap"] + takes["frequent_overlap"])
    x, y = takes["caption_overlap"][both], takes["frequent_overlap"][both]
    terms = {"x": x, "y": y, "xx": x * x, "yy": y * y, "xy": x * y}
    return {"pairs": len(x)} | {name: float(term.sum()) for name, term in terms.items()}


def _is_switched(takes: Takes) -> NDArray:
    """Say of each piece whether it is code-switched, as a release says of a clip."""
    take, scripts = takes.parts["scripts"]
    language, switched = takes["language"][take], np.zeros(len(scripts), bool)
    for mix in np.unique(scripts).tolist():
        alike, letters = scripts == mix, takes.lexicon.letters(mix)
        for number in np.unique(language[alike]).tolist():
            switched[alike & (language == number)] = is_code_switched(letters, takes.labels[number])
    return switched


def _where(values: NDArray, known: NDArray) -> Parts:
    return Parts(np.flatnonzero(known).astype(np.int32), values[known].astype(np.int32))


def _pairs(row: NDArray, parts: Parts) -> tuple[NDArray, NDArray, NDArray]:
    """Return each pair of a row and a value that occurs, in order, and how often it does."""
    values = np.maximum(parts.value, 0)
    span = int(values.max(initial=0)) + 1
    pairs, times = np.unique(row[parts.take] * span + values, return_counts=True)
    return pairs // span, pairs % span, times
