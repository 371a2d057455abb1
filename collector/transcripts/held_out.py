"""Finds who has been in train, and whom a gold set keeps out of it.

Linked speakers count as one person.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q, QuerySet

from collector.campaigns.models import Campaign, PoolEntry
from collector.checks.voice_groups import group_linked, linked_pairs
from collector.recordings.models import Origin, Recording
from collector.transcripts.models import GoldClip
from stimuli.models import Stimulus

SHARES = {"train": 0.8, "dev": 0.1, "test": 0.1}  # Of people, in each split.
EVER_IN_TRAIN = Q(split="train") | Q(moved_from="train")


def trained_on(campaign: Campaign) -> Q:
    """Match the recordings of anyone whom a release or a model has ever put in train."""
    return by_same_people(campaign, campaign.voices.filter(EVER_IN_TRAIN))


def ever_in_train(campaign: Campaign) -> tuple[set[int], set[int]]:
    """Return the speakers whom `trained_on` matches, and the sources that it does."""
    voices = list(campaign.voices.filter(EVER_IN_TRAIN).values_list("speaker", "source"))
    speakers = {speaker for speaker, _source in voices if speaker}
    sources = {source for speaker, source in voices if source and not speaker}
    return speakers.union(_linked_to(campaign, speakers) if speakers else ()), sources


def in_split(campaign: Campaign, split: str) -> Q:
    """Match the recordings of the people who are in a split, or whom a gold set puts in test."""
    train = trained_on(campaign)
    dev, test = (
        by_same_people(campaign, campaign.voices.filter(split=it)) for it in ("dev", "test")
    )
    gold = _by_gold_speakers(campaign)
    people = {"train": train, "dev": dev & ~train, "test": (test | gold) & ~train & ~dev}[split]
    return people & ~of_sentences(campaign, held_out=split == "train")


def of_sentences(campaign: Campaign, *, held_out: bool) -> Q:
    """Match the takes of the sentences that are kept for dev and test, or else for train."""
    keys = campaign.sentence_splits.filter(is_held_out=held_out).values("key")
    read = Q(is_read=True, stimulus__in=Stimulus.objects.filter(sentence_key__in=keys))
    return read | Q(pk__in=Origin.objects.filter(sentence_key__in=keys).values("recording"))


def imported_readings(recordings: QuerySet[Recording]) -> list[tuple[int, str]]:
    """Return the id and the key of each import whose text is one of its campaign's sentences."""
    pool = PoolEntry.objects.filter(
        campaign__in=recordings.order_by().values("campaign").distinct(), kind="sentence"
    )
    same = recordings.filter(origin__sentence_key__in=pool.values("stimulus__sentence_key"))
    return list(same.order_by().values_list("pk", "origin__sentence_key"))


def kept_from_training(campaign: Campaign) -> Q:
    """Match the recordings of anyone in dev, test or a gold set, even if they are in train too."""
    held_out = campaign.voices.filter(split__in=["dev", "test"])
    return by_same_people(campaign, held_out) | _by_gold_speakers(campaign)


def by_same_people(campaign: Campaign, rows: QuerySet[Any]) -> Q:
    """Match recordings by the speakers of `rows` or those linked to them.

    For a row with no speaker, match its source's recordings that have none either.
    """
    speakers = rows.exclude(speaker=None).values_list("speaker", flat=True)
    sources = rows.filter(speaker=None).exclude(source=None).values("source")
    linked = _linked_to(campaign, speakers.all())
    return Q(speaker__in=speakers) | Q(speaker__in=linked) | Q(speaker=None, source__in=sources)


def gold_set_names(campaign: Campaign) -> list[str]:
    return sorted(campaign.gold_sets.values_list("name", flat=True))


def gold_sources(campaign: Campaign) -> set[int]:
    """Return the ids of sources that have a recording with no speaker in a gold set."""
    imported = GoldClip.objects.filter(gold_set__campaign=campaign, recording__speaker=None)
    return set(imported.values_list("recording__source", flat=True))


def gold_voices(campaign: Campaign) -> set[int]:
    """Return the ids of the voices whose speaker or source is in a gold set."""
    speakers = GoldClip.objects.filter(gold_set__campaign=campaign).values("recording__speaker")
    gold = Q(speaker__in=speakers) | Q(source__in=gold_sources(campaign))
    return set(campaign.voices.filter(gold).values_list("pk", flat=True))


def _by_gold_speakers(campaign: Campaign) -> Q:
    drawn = GoldClip.objects.filter(gold_set__campaign=campaign).values("recording")
    return by_same_people(campaign, campaign.recordings.filter(pk__in=drawn))


def _linked_to(campaign: Campaign, speakers: Iterable[int]) -> list[int]:
    person_of = group_linked(linked_pairs(campaign))
    wanted = {person_of[pk] for pk in speakers if pk in person_of}
    return [pk for pk, person in person_of.items() if person in wanted]
