"""Says what a campaign's quotas still miss: in all, cell by cell, and for one team."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from django.utils import translation

from collector.campaigns import places, quotas
from collector.campaigns.choices import ChoiceFinder
from collector.campaigns.models import Campaign, Team
from collector.campaigns.quotas import GENDER, LANGUAGE, MS_AN_HOUR, Cell, Tally, Terms

MOST_NEEDS = 6


@dataclass(frozen=True)
class Summary:
    """The cells, and what they miss. One newcomer can fill a place in several cells at once."""

    cells: int
    full: int
    speakers_missing: int
    hours_missing: float


@dataclass(frozen=True)
class Needs:
    """The groups that a volunteer should find, with how many of each, and the full ones."""

    language: str
    wanted: list[tuple[str, int]]
    full: list[str]


class Coverage:
    """A campaign's quotas at one moment, counted, with those that miss most first."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.finder = ChoiceFinder(campaign.questions)
        self.tallies = quotas.counted(campaign, quotas.in_force(campaign))
        self._hours_each = campaign.current_terms().required_ms / MS_AN_HOUR
        self.tallies.sort(key=self.people_missing, reverse=True)
        self._full: dict[Terms, list[Cell]] = defaultdict(list)
        for tally in self.tallies:
            if tally.is_full:
                self._full[tally.cell.terms].append(tally.cell)
        self._full_patterns = {cells[0].keys for cells in self._full.values()}

    def people_missing(self, tally: Tally) -> float:
        """Return how many newcomers, who each only qualify, would fill a cell."""
        return tally.missing / self._hours_each if tally.in_hours else tally.missing

    def terms_of(self, tally: Tally) -> dict[str, str]:
        """Return what a cell asks for, with what that implies, as a district does its state."""
        return self.finder.with_parents(dict(tally.cell.terms))

    def is_blocked(self, tally: Tally) -> bool:
        """Return whether a cell has room, but lies inside a full one, which turns people away."""
        terms, cell = self.terms_of(tally), tally.cell
        return not tally.is_full and any(
            full.min_age <= cell.min_age and cell.max_age <= full.max_age
            for keys in self._full_patterns
            for full in self._full.get(tuple((key, terms.get(key, "")) for key in keys), ())
        )

    def summary(self) -> Summary:
        return Summary(
            cells=len(self.tallies),
            full=sum(tally.is_full for tally in self.tallies),
            speakers_missing=int(_fewest(it for it in self.tallies if not it.in_hours)),
            hours_missing=_fewest(it for it in self.tallies if it.in_hours),
        )


def summary(campaign: Campaign) -> Summary:
    """Count the cells and what they miss, in one query of the speakers. Without quotas, in none."""
    return Coverage(campaign).summary()


def needs_of(team: Team, language: str) -> Needs | None:
    """Say, in an interface language, whom a team should find and whom not. None without quotas.

    A team has no cells of its own, so those lead whose answers and language its speakers gave.
    Among equals, the one that misses most does.
    """
    coverage = Coverage(team.campaign)
    if not coverage.tallies:
        return None
    members = team.speakers.filter(places.RECRUITED, withdrawn_at=None)
    given = {
        pair
        for answers, spoken in members.values_list("answers", "language")
        for pair in (answers | {LANGUAGE: spoken}).items()
    }

    def distance(tally: Tally) -> int:
        terms = coverage.terms_of(tally).items() if given else ()
        return sum(pair not in given for pair in terms if pair[0] != GENDER)

    nearest = sorted(coverage.tallies, key=distance)
    wanted = (it for it in nearest if not it.is_full and not coverage.is_blocked(it))
    full = (it for it in nearest if it.is_full)
    wording = quotas.Wording(team.campaign)
    with translation.override(language):
        return Needs(
            language,
            [
                (wording.of(it.cell), math.ceil(round(coverage.people_missing(it), 6)))
                for it in islice(wanted, MOST_NEEDS)
            ],
            [wording.of(it.cell) for it in islice(full, MOST_NEEDS) if not distance(it)],
        )


def _fewest(tallies: Iterable[Tally]) -> float:
    """Return the least that would fill these cells.

    Cells that name the same fields share nobody, so they add up. Cells of districts and cells of
    genders count the same people, so the larger sum stands.
    """
    sums: dict[tuple[tuple[str, ...], bool], float] = defaultdict(float)
    for tally in tallies:
        sums[tally.cell.keys, bool(tally.cell.age_band)] += tally.missing
    return max(sums.values(), default=0)
