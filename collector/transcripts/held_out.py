"""Who is one person, who has been in train, and whom a gold set keeps out of it."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q, QuerySet

from collector.campaigns.models import Campaign
from collector.checks.deep.models import VoiceMatch
from collector.transcripts.models import GoldClip


def links(campaign: Campaign) -> list[tuple[int, int]]:
    """Pairs of speakers who are, or may be, one person."""
    matches = campaign.voice_matches.exclude(state=VoiceMatch.State.DISMISSED)
    merges = campaign.speakers.filter(merged_into__isnull=False)
    return [*matches.values_list("first", "second"), *merges.values_list("pk", "merged_into")]


def people(links: Iterable[tuple[int, int]]) -> dict[int, int]:
    """For each linked id, the lowest id that any chain of links reaches."""
    parent: dict[int, int] = {}

    def root(node: int) -> int:
        while parent.setdefault(node, node) != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    for first, second in links:
        low, high = sorted((root(first), root(second)))
        parent[high] = low
    return {node: root(node) for node in list(parent)}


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
