"""Counts what each quota's cell holds, and turns away a newcomer who falls in a full one.

A person counts in every cell that fits them, at the age at which they joined. In a cell of hours,
someone with a place counts as the speech that qualifies them until they have recorded more.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, IntegerField, Q, QuerySet, Sum, TextField, Value, When
from django.db.models.functions import Cast, Greatest, Substr
from django.db.models.lookups import Exact, IsNull
from django.utils import timezone
from django.utils.translation import gettext as _

from collector.campaigns import places, questions
from collector.campaigns.choices import ChoiceFinder
from collector.campaigns.language_names import own_name
from collector.campaigns.models import OLDEST, Campaign, Quota, Speaker
from collector.core.refusals import NotAllowed

MS_AN_HOUR = 3_600_000
# The fields of a speaker that a cell can name. No question's key has a hyphen.
GENDER, LANGUAGE = "own-gender", "own-language"
Terms = tuple[tuple[str, str], ...]  # What a cell asks for besides an age, in order of key.


class Cell(NamedTuple):
    """Whom a quota counts."""

    terms: Terms
    min_age: int
    max_age: int

    @classmethod
    def of(cls, answers: dict[str, str], gender: str, language: str, *ages: int) -> "Cell":
        named = answers | {GENDER: gender, LANGUAGE: language}
        return cls(tuple(sorted(pair for pair in named.items() if pair[1])), *ages)

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(key for key, _value in self.terms)

    @property
    def answers(self) -> dict[str, str]:
        return {key: value for key, value in self.terms if key not in (GENDER, LANGUAGE)}

    @property
    def age_band(self) -> str:
        """Such as "18-30" or "60+". Empty for any age."""
        if self.max_age < OLDEST:
            return f"{self.min_age}-{self.max_age}"
        return f"{self.min_age}+" if self.min_age else ""

    def has_age(self, age: int | None) -> bool:
        return not self.age_band if age is None else self.min_age <= age <= self.max_age


@dataclass
class Tally:
    """A quota, and how far it is met. Amounts are in speakers, or in hours if `in_hours`."""

    pk: int
    cell: Cell
    in_hours: bool
    wanted: float
    taken: float = 0  # Done, or expected of those who have a place.
    done: float = 0  # Qualified speakers, or credited hours.

    @property
    def missing(self) -> float:
        return max(round(self.wanted - self.taken, 9), 0)

    @property
    def is_full(self) -> bool:
        return not self.missing


class Wording:
    """Words a cell for a speaker or a volunteer, in the active language."""

    def __init__(self, campaign: Campaign, language: str = "") -> None:
        self.language = language
        self.choices = {
            each["key"]: {choice["value"]: choice for choice in each["choices"]}
            for each in campaign.questions
        }
        self.languages = dict(campaign.languages.values_list("code", "name"))
        self.finder = ChoiceFinder(campaign.questions)

    def of(self, cell: Cell) -> str:
        terms = dict(cell.terms)
        for key, value in cell.answers.items():
            if self.finder.has_namesake(key, value):
                terms |= self.finder.with_parents({key: value})
        parts = [
            questions.wording(choices[terms[key]], self.language)
            for key, choices in self.choices.items()
            if terms.get(key) in choices
        ]
        if code := terms.get(LANGUAGE):
            name = self.languages.get(code, code)
            parts.append(own_name(code, name) if code == self.language else _(name))
        if GENDER in terms:
            parts.append(str(Speaker.Gender(terms[GENDER]).label))
        if cell.age_band:
            parts.append(_("age %s") % cell.age_band.replace("-", "\N{EN DASH}"))
        return ", ".join(parts)


def require_room(campaign: Campaign, person: Speaker) -> None:
    """Refuse a newcomer who falls in a full cell. Call it under the campaign's lock."""
    if full := full_cells(campaign, person):
        broadest = min(full, key=lambda cell: len(cell.terms) + bool(cell.age_band))
        if group := Wording(campaign, person.language).of(broadest):
            message = _("Thank you, but we have enough speakers in this group for now: %(group)s.")
            raise NotAllowed("full", message % {"group": group})
        raise NotAllowed("full", _("This campaign is not taking new speakers now."))


def full_cells(campaign: Campaign, person: Speaker) -> list[Cell]:
    """Return the full cells that someone, who need not be saved yet, falls in."""
    on, year, month = person.joined_at or timezone.now(), person.birth_year, person.birth_month
    age = on.year - year - (on.month < (month or 1)) if year else None
    rows = campaign.quotas.filter(
        gender__in=["", person.gender], language__in=["", person.language]
    )
    for question in campaign.questions:
        asked = questions.stored_answer(question["key"])
        rows = rows.filter(
            IsNull(asked, True) | Exact(asked, person.answers.get(question["key"], ""))
        )
    theirs = [
        tally
        for tally in in_force(campaign, rows)
        if tally.cell.has_age(age) and tally.cell.answers.items() <= person.answers.items()
    ]
    return [tally.cell for tally in counted(campaign, theirs) if tally.is_full]


def full_languages(campaign: Campaign) -> set[str]:
    """Return the languages in which any newcomer would be turned away, whatever they answer."""
    rows = campaign.quotas.filter(answers={}, gender="", min_age=0, max_age=OLDEST)
    full = [dict(it.cell.terms) for it in counted(campaign, uncounted(rows)) if it.is_full]
    if {} in full:
        return set(campaign.languages.values_list("code", flat=True))
    return {terms[LANGUAGE] for terms in full}


def in_force(campaign: Campaign, among: QuerySet[Quota] | None = None) -> list[Tally]:
    """Return the quotas, uncounted, without those on a choice or a language that was removed."""
    finder = ChoiceFinder(campaign.questions)
    codes = set(campaign.languages.values_list("code", flat=True))

    def exists(key: str, value: str) -> bool:
        return key == GENDER or (value in codes if key == LANGUAGE else finder.has(key, value))

    tallies = uncounted(campaign.quotas.all() if among is None else among)
    return [tally for tally in tallies if all(exists(*pair) for pair in tally.cell.terms)]


def lapsed(campaign: Campaign) -> set[int]:
    """Return the ids of the quotas that name a choice or a language that was removed."""
    return set(campaign.quotas.values_list("pk", flat=True)) - {it.pk for it in in_force(campaign)}


def uncounted(rows: QuerySet[Quota]) -> list[Tally]:
    fields = ("pk", "speakers", "hours", "answers", "gender", "language", "min_age", "max_age")
    return [
        Tally(pk, Cell.of(*cell), hours is not None, speakers if hours is None else hours)
        for pk, speakers, hours, *cell in rows.order_by("pk").values_list(*fields)
    ]


def counted(campaign: Campaign, tallies: list[Tally]) -> list[Tally]:
    """Fill in these tallies, with one pass over the speakers."""
    if not tallies:
        return tallies
    by_terms: dict[Terms, list[Tally]] = defaultdict(list)
    for tally in tallies:
        by_terms[tally.cell.terms].append(tally)
    patterns = {tally.cell.keys for tally in tallies}
    for profile, age, amounts in _groups(campaign, tallies):
        for keys in patterns:
            for tally in by_terms.get(tuple((key, profile[key]) for key in keys), ()):
                if tally.cell.has_age(age):
                    taken, done = amounts[tally.in_hours]
                    tally.taken += taken
                    tally.done += done
    return tallies


def _groups(
    campaign: Campaign, tallies: Sequence[Tally]
) -> Iterable[tuple[dict[str, str], int | None, dict[bool, tuple[float, float]]]]:
    """Yield each group of alike people: its profile, an age, and its amounts by `in_hours`."""
    cells = [tally.cell for tally in tallies]
    keys = sorted({key for cell in cells for key in cell.keys})
    own = {GENDER: F("gender"), LANGUAGE: F("language")}
    columns = {key: own.get(key) or questions.stored_answer(key) for key in keys}
    people = campaign.speakers.filter(places.RECRUITED, ~places.SHUT_OUT, withdrawn_at=None)
    for key, value in set.intersection(*(set(cell.terms) for cell in cells)):
        people = people.filter(Exact(columns[key], value))
    has_place = places.has_place(campaign)
    totals: list[Any] = [Count("pk", filter=has_place), Count("qualified_at")]
    if any(tally.in_hours for tally in tallies):
        required = (When(terms=it.pk, then=it.required_ms) for it in campaign.terms.all())
        expected = Greatest("credited_ms", Case(*required), output_field=IntegerField())
        taken = Case(When(has_place, expected), default="credited_ms", output_field=IntegerField())
        totals += [Sum(taken, default=0), Sum("credited_ms", default=0)]
    named = {f"total_{number}": total for number, total in enumerate(totals)}
    for row in people.values_list(*columns.values(), _age_step(cells)).annotate(**named):
        age, holders, qualified, *ms = row[len(keys) :]
        taken_ms, credited_ms = ms or (0, 0)
        hours = (taken_ms / MS_AN_HOUR, credited_ms / MS_AN_HOUR)
        yield dict(zip(keys, row, strict=False)), age, {False: (holders, qualified), True: hours}


def _age_step(cells: Sequence[Cell]) -> Any:
    """Return the expression for a speaker's age, lowered to the last age at which a band turns."""
    if not any(cell.age_band for cell in cells):
        return Value(None, IntegerField())
    # SQLite would call Python for each row to extract a year. Both databases write ISO dates.
    joined = Cast("joined_at", TextField())
    year, month = (Cast(Substr(joined, *span), IntegerField()) for span in ((1, 4), (6, 2)))
    late = Case(When(Q(birth_month__gt=month), then=1), default=0)
    age = year - F("birth_year") - late
    steps = {0, *(it.min_age for it in cells), *(it.max_age + 1 for it in cells)}
    # Looked up in a table of three digits a year: a CASE would work the age out for each band.
    table = "".join(f"{max(it for it in steps if it <= year):03d}" for year in range(2 * OLDEST))
    return Cast(Substr(Value(table), age * 3 + 1, 3), IntegerField())
