"""Finds or creates a collection's source. An earlier run's is found even if the folder moved."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from collector.campaigns import audit_log
from collector.campaigns.models import Campaign
from collector.core.refusals import Conflict, Refusal
from collector.core.storage import files
from collector.corpus import licences
from collector.ingest import identity, intake, originals
from collector.ingest.items import Item
from collector.ingest.layouts.parquet import Loader
from collector.ingest.scratch import DiskList
from collector.recordings.models import Recording, Source
from collector.releases import recalls
from qc.audio.decode import Refused
from qc.audio.samples import RATE
from qc.files.text import one_line

PREFIX = "collection:"
HOW_TO_CORRECT = "A wrong licence can be corrected under Sources, in the console."
SAMPLE = 20
LONGEST = {"name": 200, "licence": 100}


@dataclass(frozen=True)
class SourceDetails:
    """What the user says about a collection on the command line."""

    path: Path
    licence: str
    basis: str = ""
    name: str = ""
    is_owned: bool = True


def source_for(campaign: Campaign, given: SourceDetails, items: DiskList[Item]) -> Source:
    """Return the source that an earlier run made for this collection, or a new, unsaved one.

    Refuse one that was removed, or that was taken in under another licence.
    """
    wanted = _new_source(campaign, given)
    known = list(campaign.sources.filter(key__startswith=PREFIX).order_by("pk"))
    same = [it for it in known if it.key == wanted.key or (given.name and it.name == wanted.name)]
    count = len(items)
    places = {*range(min(SAMPLE, count)), *range(0, count, count // SAMPLE + 1)}
    sample = [items[place] for place in sorted(places)]
    mixed = [identity.as_mixed(item) for item in sample if item.channel is not None]
    earlier = next(iter(same), None) or next(
        (it for each in (sample, mixed) for it in known if _has_same_audio(it, each, given)), None
    )
    if earlier is None:
        return wanted
    intake.refuse_if_removed(earlier)
    if not licences.same(earlier.licence, wanted.licence):
        cause = f'This is "{earlier.name}", which was taken in under the licence {earlier.licence}.'
        raise Conflict("other_licence", f"{cause} {HOW_TO_CORRECT}")
    if earlier.is_owned and not given.is_owned:
        earlier.is_owned = False  # Forgetting the option on a later run never undoes it.
    if given.basis:
        earlier.legal_basis = wanted.legal_basis
    return earlier


@transaction.atomic
def save_source(source: Source) -> Source:
    """Save the source. Log a new one, and stop releases from shipping one that is not owned."""
    campaign = source.campaign
    campaign.lock()
    terms = {"legal_basis": source.legal_basis, "is_owned": source.is_owned}
    stored, is_new = campaign.sources.update_or_create(
        key=source.key,
        defaults=terms,
        create_defaults=terms | {"name": source.name, "licence": source.licence},
    )
    if not stored.is_owned:
        recalls.mark_unowned(stored)
    if is_new:
        summary = f"Began importing source {stored.pk}, under the licence {stored.licence}"
        audit_log.record(campaign, None, audit_log.Kind.CAMPAIGN, summary)
    return stored


def checked_licence(text: str) -> str:
    """Return a licence's name on one line. Refuse one that is empty or too long."""
    if not (licence := _checked("licence", text)):
        raise Refusal("invalid", "Name the licence of this audio, such as CC-BY-4.0.")
    return licence


def _checked(what: str, text: str) -> str:
    if len(text := one_line(text)) > LONGEST[what]:
        raise Refusal("invalid", f"The {what} can be at most {LONGEST[what]} characters.")
    return text


def _new_source(campaign: Campaign, given: SourceDetails) -> Source:
    licence, name = checked_licence(given.licence), _checked("name", given.name)
    path = given.path.resolve()
    # Each table of a folder is the same source, or a withdrawn speaker could return by another.
    path = path if path.is_dir() else path.parent
    return Source(
        campaign=campaign,
        key=PREFIX + hashlib.sha256(os.fsencode(name or path)).hexdigest(),
        name=name or one_line(path.name)[: LONGEST["name"]],
        licence=licence,
        legal_basis=one_line(given.basis) or f"Used under its licence, {licence}.",
        is_owned=given.is_owned,
    )


def _has_same_audio(source: Source, sample: list[Item], given: SourceDetails) -> bool:
    """Return whether the source was made from the collection that `sample` comes from.

    Ids like "1.wav" prove little, so the bytes must agree. Where those are erased, the ids decide,
    unless the collection is given a name of its own.
    """
    items = {identity.recording_id(source, item): item for item in sample}
    kept = dict(Recording.objects.filter(uuid__in=items).values_list("uuid", "sha256"))
    if not kept:
        return not given.name and bool(identity.erased_ids(items))
    # A span costs a whole file's decoding, so one has to do.
    tried = [uuid for uuid in kept if originals.is_whole(items[uuid])] or list(kept)[:1]
    load = Loader().loaded
    return sum(kept[uuid] in _hashes(load(items[uuid])) for uuid in tried) * 2 > len(tried)


def _hashes(item: Item) -> Iterator[str]:
    """Yield each hash that the item's stored original may have."""
    with suppress(OSError, Refused):  # The run itself will name the file.
        with originals.open_original(item) as original:
            yield files.sha256(original)
        if not originals.is_whole(item):  # Earlier versions kept every span at 16 kHz.
            yield files.sha256(originals.Audio.of(item, RATE).cut(item).wav())
