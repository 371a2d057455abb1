"""One pass over a set of recordings, for the whole and for every row of every breakdown."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby

from django.db.models import QuerySet

from collector.campaigns.models import Campaign
from collector.corpus.statistics import people, takes
from collector.corpus.statistics.tally import Tally, spoken_s
from collector.corpus.statistics.vocabulary import Vocabulary
from collector.recordings.models import Recording

BROKEN_DOWN = ("stimuli", "heard_as", "scripts", "voices", "turn_s")


@dataclass
class Counts:
    questions: dict[str, str]
    pictures: dict[int, str]  # The category of each picture in the pool.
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
    ids, persons = takes.in_order(recordings)
    profiles = people.people(campaign, persons, fewest)
    pictures = campaign.pool.filter(stimulus__kind="picture")
    categories = dict(pictures.values_list("stimulus", "stimulus__category"))
    counts = Counts(people.questions(campaign), categories, fewest)
    for (person_id, _source), theirs in groupby(takes.read(ids, progress), _whose):
        own, person = Tally(), profiles.get(person_id or 0)
        for take in theirs:
            if take.domain or take.captions:
                own.absorb(_add_to_origins(counts, take))
            else:
                own.add(take)
        if person:
            own.sums["speakers"] = 1
            if person.age is not None:
                own.sums.update(aged=1, years=person.age)
        counts.whole.absorb(own)
        rows = person.rows if person else dict.fromkeys(counts.questions, people.NOT_GIVEN)
        counts.vocabulary.add_person(own.seen["words"].keys(), rows.items())
        for key, row in rows.items():
            counts.rows[key][row].absorb(own, BROKEN_DOWN)
    return counts


def _whose(take: takes.Take) -> tuple[int | None, int | None]:
    """Two sources with no known speaker are not one person."""
    return take.person, None if take.person else take.source


def _add_to_origins(counts: Counts, take: takes.Take) -> Tally:
    (one := Tally()).add(take)
    if take.turns and take.duration_ms:
        one.sums["speech_ratios"] = min(spoken_s(take.turns) * 1000 / take.duration_ms, 1)
    rows = {"domain": take.domain or people.NOT_GIVEN, "captions": take.captions.title() or "None"}
    for key, row in rows.items():
        counts.origins[key][row].absorb(one, ("voices", "turn_s"))
    return one
