"""Derives the ids of imported recordings and speakers, and finds those that were erased.

An id is the same on every run, so a row or a tombstone shows what was taken in before.
"""

import json
import re
from collections.abc import Collection
from dataclasses import replace
from uuid import UUID, uuid5

from collector.campaigns.models import Speaker
from collector.ingest.items import Item, Person
from collector.ingest.layouts.channels import LETTERS
from collector.recordings.models import Recording, Source, Tombstone
from collector.releases.models import Voice

NAMESPACE = UUID("6b0f6d0e-5a0c-4f0b-9d57-3a1c8e2b7f41")
RELEASED_CLIP = re.compile(r"(s[0-9a-f]{12})-r([0-9]{9,18})-[0-9]+")
HELD_OUT = ("dev", "test")


def recording_id(source: Source, item: Item) -> UUID:
    return _id(source, "recording", item.key)


def as_mixed(item: Item) -> Item:
    """Return the item as a run that did not read its channel took it in."""
    if item.channel is None:
        return item
    return replace(item, key=item.key.removesuffix(f"#{LETTERS[item.channel]}"), channel=None)


def speaker_id(source: Source, item: Item) -> UUID | None:
    person = person_of(item)
    return _id(source, "speaker", person.key) if person else None


def person_of(item: Item) -> Person | None:
    """Return the item's speaker.

    A split belongs to a voice, so held-out audio that names nobody gets a stand-in.
    """
    if item.speaker is None and item.split in HELD_OUT:
        return Person(f"(unnamed, in {item.split})")
    return item.speaker


def erased_ids(ids: Collection[UUID | None]) -> set[UUID]:
    """Return the ids that name a deleted recording or a withdrawn speaker."""
    wanted = set(filter(None, ids))
    deleted = Tombstone.objects.filter(uuid__in=wanted).values_list("uuid", flat=True)
    withdrawn = Speaker.objects.filter(uuid__in=wanted, withdrawn_at__isnull=False)
    return {*deleted, *withdrawn.values_list("uuid", flat=True)}


def withdrawn_since_release(keys: Collection[str]) -> set[str]:
    """Return the keys of this installation's released clips whose recordings were since erased."""
    clips = [found for key in keys if (found := RELEASED_CLIP.fullmatch(key))]
    voices = Voice.objects.filter(pseudonym__in={clip[1] for clip in clips})
    ours = set(voices.values_list("pseudonym", flat=True))
    kept = Recording.objects.filter(pk__in={int(clip[2]) for clip in clips})
    still_here = set(kept.values_list("pk", flat=True))
    return {clip[0] for clip in clips if clip[1] in ours and int(clip[2]) not in still_here}


def _id(source: Source, kind: str, key: str) -> UUID:
    return uuid5(NAMESPACE, json.dumps([source.campaign_id, source.key or source.pk, kind, key]))
