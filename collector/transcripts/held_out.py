"""Who is one person, who has been in train, and whom a gold set keeps out of it."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q, QuerySet

from collector.campaigns.models import Campaign
from collector.checks.voice_groups import links, people
from collector.transcripts.models import GoldClip


def trained_on(campaign: Campaign) -> Q:
    """Recordings of anyone whom a release has ever put in train."""
    return of_the_same_people(
        campaign, campaign.voices.filter(Q(split="train") | Q(moved_from="train"))
    )


def of_the_same_people(campaign: Campaign, rows: QuerySet[Any]) -> Q:
    """Recordings by the speakers of `rows`, by those linked to them, or from their sources."""
    speakers = rows.exclude(speaker=None).values_list("speaker", flat=True)
    sources = rows.filter(speaker=None).exclude(source=None).values("source")
    linked = _linked_to(campaign, speakers.all())
    return Q(speaker__in=speakers) | Q(speaker__in=linked) | Q(speaker=None, source__in=sources)


def _linked_to(campaign: Campaign, speakers: Iterable[int]) -> list[int]:
    person_of = people(links(campaign))
    wanted = {person_of[pk] for pk in speakers if pk in person_of}
    return [pk for pk, person in person_of.items() if person in wanted]


def gold_sources(campaign: Campaign) -> set[int]:
    imported = GoldClip.objects.filter(gold_set__campaign=campaign, recording__speaker=None)
    return set(imported.values_list("recording__source", flat=True))


def gold_voices(campaign: Campaign) -> set[int]:
    speakers = GoldClip.objects.filter(gold_set__campaign=campaign).values("recording__speaker")
    gold = Q(speaker__in=speakers) | Q(source__in=gold_sources(campaign))
    return set(campaign.voices.filter(gold).values_list("pk", flat=True))


SHARES = {"train": 0.8, "dev": 0.1, "test": 0.1}


def gold_sets(campaign: Campaign) -> list[str]:
    return sorted(campaign.gold_sets.values_list("name", flat=True))
