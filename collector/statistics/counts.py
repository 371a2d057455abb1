"""Counts a set of recordings in one pass, for the whole and for every row of every breakdown.

Recordings are read a batch at a time, each person's together. Their tallies add up, which is why
one pass serves every breakdown.
"""

import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from collector.campaigns.models import Campaign, Speaker
from collector.campaigns.questions import answer_labels
from collector.checks.models import Draft, Estimate, Turn
from collector.corpus.bounded_batches import batches
from collector.recordings.models import Flag, Recording, Segment
from qc.speech.keywords import folded, words

BATCH = 2000
OWN_FIELDS = ("source", "origin__domain", "origin__captions", "language", "is_read")
PERSON = Coalesce("speaker__merged_into", "speaker")
# Japanese is written in all of these at once.
ONE_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "IDEOGRAPHIC": "CJK"}
# Rows that pool several answers. A real answer that reads like one is put in quotes.
TOO_FEW, THE_REST = "(too few to show)", "(all the rest)"
NOT_GIVEN = "Not given"
# A question that takes free text can have as many answers as speakers.
MOST_ROWS = 40
ROW_COUNTERS = ("stimuli", "estimated_gender", "scripts", "voices", "turn_s")  # Kept by row.
Row = tuple[str, str]  # A question's key and a row's label.


class Drafted(NamedTuple):
    """The fields of a recording's draft that are counted."""

    text: str
    pieces: list[Any]
    caption_overlap: float | None
    frequent_overlap: float | None
    relevance: float | None


class Take(NamedTuple):
    """One recording, with all that the checks found in it."""

    person: int | None
    stimulus: int | None
    duration_ms: int
    voiced_ms: int
    segments: list[tuple[float, float]]
    turns: list[tuple[float, float, str]]
    draft: Drafted | None
    estimated_gender: str
    off_topic: bool
    source: int | None
    domain: str
    captions: str
    language: str
    is_read: bool


class Person(NamedTuple):
    """A speaker's age on joining, and the row that they fall in for each profile question."""

    age: int | None
    rows: dict[str, str]  # By the question's key.


class Tally:
    """Running totals over takes."""

    def __init__(self) -> None:
        self.sums: dict[str, float] = defaultdict(int)
        # How often each value was seen. Values are rounded, so that these stay small.
        self.seen: dict[str, Counter[Any]] = defaultdict(Counter)

    def absorb(self, other: "Tally", only: tuple[str, ...] = ()) -> None:
        """Add another tally's sums and its counters, or `only` the named counters."""
        for name, value in other.sums.items():
            self.sums[name] += value
        for name in only or other.seen:
            self.seen[name].update(other.seen[name])

    def add(self, take: Take) -> None:
        sums, seen, seconds = self.sums, self.seen, take.duration_ms / 1000
        sums["recordings"] += 1
        sums["ms"] += take.duration_ms
        sums["voiced_ms"] += take.voiced_ms
        sums["read_ms"] += take.duration_ms * take.is_read
        seen["styles"][take.language, take.is_read] += 1
        seen["style_ms"][take.language, take.is_read] += take.duration_ms
        seen["stimuli"][take.stimulus] += 1
        seen["estimated_gender"][take.estimated_gender] += 1
        seen["recording_s"][int(seconds)] += 1
        for start, end in take.segments or [(0, seconds)]:
            seen["segment_s"][int(round(end - start, 3))] += 1
        if take.duration_ms:
            silent_ms = max(take.duration_ms - take.voiced_ms, 0)
            seen["silence"][100 * silent_ms // take.duration_ms] += 1
            if take.turns:
                self._add_turns(take.turns, seconds)
        if take.draft and not take.is_read:  # A sentence's words are not the speaker's own.
            self._add_words(take.draft, take.duration_ms, take.language)
            self._add_topic(take.draft, take.off_topic)

    def _add_turns(self, turns: list[tuple[float, float, str]], seconds: float) -> None:
        changes = sum(before[2] != after[2] for before, after in pairwise(turns))
        self.sums["with_turns"] += 1
        self.sums["turn_rates"] += 60 * changes / seconds
        self.seen["voices"][len({label for _, _, label in turns})] += 1
        self.seen["overlap"][round(100 * overlap(turns), 2) if changes else 0.0] += 1
        for start, end, _ in turns:
            self.seen["turn_s"][round(end - start, 2)] += 1

    def _add_words(self, draft: Drafted, duration_ms: int, language: str) -> None:
        said = words(folded(draft.text))
        self.sums["drafts"] += 1
        self.sums["drafted_ms"] += duration_ms
        self.sums["words"] += len(said)
        self.seen["words"].update(said)
        for text in [piece[2] for piece in draft.pieces] or [draft.text]:
            if used := frozenset(filter(None, map(_script_of, set(text)))):
                self.seen["scripts"][language, used] += 1

    def _add_topic(self, draft: Drafted, off_topic: bool) -> None:
        x, y, sums = draft.caption_overlap, draft.frequent_overlap, self.sums
        if draft.relevance is None and x is None and y is None:
            return
        sums["judged"] += 1
        sums["on_topic"] += not off_topic
        sums["overlapping"] += bool(x or y)
        if x is not None and y is not None:
            terms = {"pairs": 1, "x": x, "y": y, "xx": x * x, "yy": y * y, "xy": x * y}
            for name, value in terms.items():
                sums[name] += value


class Vocabulary:
    """A record of who used each word.

    A bit for each breakdown row takes far less room than a set of words for each.
    """

    def __init__(self) -> None:
        self.speaker_counts: Counter[str] = Counter()  # How many people said each word.
        self._bits: dict[Row, int] = {}
        self._rows_of: dict[str, int] = defaultdict(int)

    def add_person(self, words: Collection[str], rows: Iterable[Row]) -> None:
        theirs = sum(self._bits.setdefault(row, 1 << len(self._bits)) for row in rows)
        self.speaker_counts.update(words)
        for word in words:
            self._rows_of[word] |= theirs

    def by_row(self, key: str) -> dict[str, tuple[int, int]]:
        """Count each row's distinct words, and those that no other row of the question has."""
        bits = {label: bit for (asked, label), bit in self._bits.items() if asked == key}
        every = sum(bits.values())
        uses = Counter(rows & every for rows in self._rows_of.values())
        return {
            label: (sum(count for rows, count in uses.items() if rows & bit), uses[bit])
            for label, bit in bits.items()
        }


@dataclass
class Counts:
    """The tallies for the whole set, by profile answer, and by an import's origin."""

    questions: dict[str, str]
    pictures: dict[int, str]  # The category of each picture in the pool.
    languages: dict[str, str]  # The name of each code.
    fewest: int  # No mean age is given for fewer people.
    whole: Tally = field(default_factory=Tally)
    rows: dict[str, dict[str, Tally]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(Tally))
    )
    origins: dict[str, dict[str, Tally]] = field(  # By "domain" and by "captions".
        default_factory=lambda: defaultdict(lambda: defaultdict(Tally))
    )
    vocabulary: Vocabulary = field(default_factory=Vocabulary)


def count(
    campaign: Campaign,
    recordings: QuerySet[Recording],
    fewest: int = 1,
    progress: Callable[[], None] = lambda: None,
) -> Counts:
    """Tally the recordings. An answer that fewer than `fewest` people gave counts as TOO_FEW."""
    ids, persons = _ids_by_person(recordings)
    profiles = _people(campaign, persons, fewest)
    pictures = campaign.pool.filter(stimulus__kind="picture")
    categories = dict(pictures.values_list("stimulus", "stimulus__category"))
    names = dict(campaign.languages.values_list("code", "name"))
    counts = Counts(questions(campaign), categories, names, fewest)
    for (person_id, _source), theirs in groupby(_read_takes(ids, progress), _person_or_source):
        own, person = Tally(), profiles.get(person_id or 0)
        for take in theirs:
            if take.domain or take.captions:
                own.absorb(_add_to_origins(counts, take))
            else:
                own.add(take)
        if person:
            own.sums["speakers"] = 1
            own.seen["style_speakers"].update(own.seen["styles"].keys())
            if person.age is not None:
                own.sums.update(aged=1, years=person.age)
        counts.whole.absorb(own)
        rows = person.rows if person else dict.fromkeys(counts.questions, NOT_GIVEN)
        counts.vocabulary.add_person(own.seen["words"].keys(), rows.items())
        for key, row in rows.items():
            counts.rows[key][row].absorb(own, ROW_COUNTERS)
    return counts


def questions(campaign: Campaign) -> dict[str, str]:
    """Return the label of each question that figures are broken down by, gender first."""
    return {"gender": "Gender"} | {each["key"]: each["label"] for each in campaign.questions}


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


def overlap(turns: list[tuple[float, float, str]]) -> float:
    """Return the share of speaking time in which several people speak at once."""
    edges = sorted(
        edge for start, end, label in turns for edge in ((start, 1, label), (end, -1, label))
    )
    speaking: Counter[str] = Counter()
    spoken = shared = 0.0
    for (at, step, label), (until, _, _) in pairwise(edges):
        speaking[label] += step
        voices = sum(count > 0 for count in speaking.values())
        spoken += (until - at) * (voices > 0)
        shared += (until - at) * (voices > 1)
    return shared / spoken if spoken else 0.0


def _ids_by_person(recordings: QuerySet[Recording]) -> tuple[Sequence[int], set[int]]:
    """Return the recordings' ids, with each person's together, and those people's ids."""
    ids, persons = array("q"), set()
    rows = recordings.annotate(person=PERSON).order_by("person", "source", "pk")
    for pk, person in rows.values_list("pk", "person").iterator(BATCH):
        ids.append(pk)
        persons.add(person)
    return ids, persons - {None}


def _people(campaign: Campaign, wanted: Collection[int], fewest: int) -> dict[int, Person]:
    """Return the wanted speakers' ages and rows, with rare answers pooled."""
    labels = {("gender", value): value.capitalize() for value in Speaker.Gender.values} | {
        (key, value): label
        for key, choices in answer_labels(campaign).items()
        for value, label in choices.items()
    }
    keys, found = list(questions(campaign)), {}
    profiles = campaign.speakers.values_list(
        "pk", "gender", "answers", "birth_year", "birth_month", "joined_at"
    )
    for pk, gender, answers, year, month, joined in profiles:
        if pk in wanted:
            given = answers | {"gender": gender}
            said = {key: given.get(key) or NOT_GIVEN for key in keys}
            age = joined.year - year - (joined.month < (month or 1)) if year else None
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


def _read_takes(ids: Sequence[int], progress: Callable[[], None]) -> Iterator[Take]:
    """Yield the takes in order. No cursor stays open between batches, so `progress` may write."""
    for batch in batches(ids, BATCH):
        progress()
        yield from _read_batch(batch)


def _read_batch(ids: list[int]) -> list[Take]:
    segments = _by_recording(Segment.objects.all(), ids, "start_s", "end_s")
    turns = _by_recording(Turn.objects.all(), ids, "start_s", "end_s", "label")
    impersonal = Draft.objects.filter(recording__transcript__personal__isnull=True)
    drafts = _by_recording(impersonal, ids, *Drafted._fields)
    genders = _by_recording(Estimate.objects.all(), ids, "gender")
    flags = _by_recording(Flag.objects.all(), ids, "name")
    rows = Recording.objects.filter(pk__in=ids).annotate(person=PERSON)
    own = rows.values_list("pk", "person", "stimulus", "duration_ms", "voiced_ms", *OWN_FIELDS)
    found = {
        pk: Take(
            person,
            stimulus,
            duration_ms or 0,
            voiced_ms or 0,
            segments[pk],
            sorted(turns[pk]),
            Drafted(*drafts[pk][0]) if drafts[pk] else None,
            genders[pk][0][0] if genders[pk] else "",
            ("off_topic",) in flags[pk],
            source,
            domain or "",
            captions or "",
            *spoken,
        )
        for pk, person, stimulus, duration_ms, voiced_ms, source, domain, captions, *spoken in own
    }
    return [found[pk] for pk in ids if pk in found]  # One can be deleted meanwhile.


def _by_recording(rows: QuerySet[Any], ids: list[int], *fields: str) -> dict[int, list[Any]]:
    grouped = defaultdict(list)
    for row in rows.filter(recording__in=ids).order_by().values_list("recording", *fields):
        grouped[row[0]].append(row[1:])
    return grouped


def _person_or_source(take: Take) -> tuple[int | None, int | None]:
    """Return the key that groups takes. Two sources with no known speaker stay apart."""
    return take.person, None if take.person else take.source


def _add_to_origins(counts: Counts, take: Take) -> Tally:
    """Add an imported take to the rows for its domain and captions, and return its tally."""
    (one := Tally()).add(take)
    if take.turns and take.duration_ms:
        one.sums["speech_ratios"] = min(_spoken_s(take.turns) * 1000 / take.duration_ms, 1)
    rows = {"domain": take.domain or NOT_GIVEN, "captions": take.captions.title() or "None"}
    for key, row in rows.items():
        counts.origins[key][row].absorb(one, ("voices", "turn_s"))
    return one


def _spoken_s(turns: list[tuple[float, float, str]]) -> float:
    """Return the time that at least one of these sorted turns covers."""
    total = reach = 0.0
    for start, end, _label in turns:
        total += max(end - max(start, reach), 0)
        reach = max(reach, end)
    return total


@lru_cache(maxsize=20_000)
def _script_of(character: str) -> str:
    """Return a letter's script, or "" for digits, marks and punctuation."""
    letter = unicodedata.normalize("NFKC", character)[0]
    if unicodedata.category(letter) not in ("Lu", "Ll", "Lo"):
        return ""
    name = unicodedata.name(letter, "").partition(" ")[0]
    return ONE_SCRIPT.get(name, name)
