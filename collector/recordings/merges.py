"""Counts two speakers as one person. No take moves, so a merge can be undone exactly.

Each merge is one link, `merged_with`. The survivor, and a team that they borrow, follow from the
links. `recordings.credit` gives the survivor the best of their terms.
"""

from django.db import transaction
from django.db.models import Q

from collector.campaigns.models import Speaker
from collector.core.refusals import Conflict, Refusal
from collector.recordings import credit


@transaction.atomic
def merge(speaker: Speaker, into: Speaker) -> None:
    """Count `speaker`, with those merged into them, as the person who `into` is."""
    if speaker.campaign_id != into.campaign_id:
        raise Refusal("other_campaign", "Only speakers of one campaign can be merged.")
    if bool(speaker.imported_as) != bool(into.imported_as):
        raise Refusal("imported", "An imported speaker cannot be merged with a contributor.")
    speaker.campaign.lock()
    _reload(speaker, into)
    if speaker.person_id == into.person_id:
        return
    if speaker.merged_into:
        raise Conflict(
            "merged", f"{speaker} is merged into {speaker.merged_into}. Undo that first."
        )
    _link(speaker, into)
    _reload(speaker, into)


@transaction.atomic
def unmerge(speaker: Speaker) -> None:
    """Undo a speaker's merge. Those who had been merged into them go with them."""
    speaker.campaign.lock()
    _reload(speaker)
    if speaker.merged_into_id:
        _link(speaker, None)
        _reload(speaker)


def _link(speaker: Speaker, into: Speaker | None) -> None:
    """Set or remove a speaker's link, then regroup and settle everyone whom that affects."""
    people = {speaker.person_id, (into or speaker).person_id}
    members = Speaker.objects.filter(Q(pk__in=people) | Q(merged_into__in=people)).order_by("pk")
    by_id = {member.pk: member for member in members}
    for member in by_id.values():
        # Merges of format 1 stored only the survivor.
        member.merged_with_id = member.merged_with_id or member.merged_into_id
        if member.team_is_borrowed:
            member.team_id, member.team_is_borrowed = None, False
    by_id[speaker.pk].merged_with_id = into.pk if into else None
    for member in by_id.values():
        survivor = member
        while survivor.merged_with_id:
            survivor = by_id[survivor.merged_with_id]
        # Everyone points straight at the survivor, so that one query finds a person's takes.
        member.merged_into_id = None if survivor is member else survivor.pk
        if member.team_id and not survivor.team_id:
            survivor.team_id, survivor.team_is_borrowed = member.team_id, True
    fields = ["merged_with", "merged_into", "team", "team_is_borrowed"]
    Speaker.objects.bulk_update(by_id.values(), fields)
    for member in by_id.values():
        if member.merged_into_id is None:
            credit.settle_speaker(member)


def _reload(*speakers: Speaker) -> None:
    for speaker in speakers:
        speaker.refresh_from_db()
