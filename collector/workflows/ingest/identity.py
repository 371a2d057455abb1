"""Ids that are the same on every run, so that a row or a tombstone shows what was taken in."""

import json
from collections.abc import Collection
from uuid import UUID, uuid5

from collector.campaigns.models import Speaker
from collector.recordings.models import Source, Tombstone
from collector.workflows.ingest.items import Item, Person

NAMESPACE = UUID("6b0f6d0e-5a0c-4f0b-9d57-3a1c8e2b7f41")
HELD_OUT = ("dev", "test")


def recording_id(source: Source, item: Item) -> UUID:
    return _id(source, "recording", item.key)


def person_of(item: Item) -> Person | None:
    """A split belongs to a voice, so held-out audio that names nobody gets a stand-in."""
    if item.speaker is None and item.split in HELD_OUT:
        return Person(f"(unnamed, in {item.split})")
    return item.speaker


def speaker_id(source: Source, item: Item) -> UUID | None:
    person = person_of(item)
    return _id(source, "speaker", person.key) if person else None


def _id(source: Source, kind: str, key: str) -> UUID:
    return uuid5(NAMESPACE, json.dumps([source.campaign_id, source.key or source.pk, kind, key]))


def erased(ids: Collection[UUID | None]) -> set[UUID]:
    """Those that name a deleted recording or a withdrawn speaker."""
    wanted = set(filter(None, ids))
    deleted = Tombstone.objects.filter(uuid__in=wanted).values_list("uuid", flat=True)
    withdrawn = Speaker.objects.filter(uuid__in=wanted, withdrawn_at__isnull=False)
    return {*deleted, *withdrawn.values_list("uuid", flat=True)}
