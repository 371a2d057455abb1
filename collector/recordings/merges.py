"""Counts two speakers as one person. No take moves, so a merge can be undone."""

from django.db import transaction

from collector.campaigns.models import Speaker
from collector.core.refusals import Refusal
from collector.recordings import credit


@transaction.atomic
def merge(speaker: Speaker, into: Speaker) -> None:
    """Count `speaker` as the person who `into` is, and settle everyone affected."""
    if speaker.campaign_id != into.campaign_id:
        raise Refusal("other_campaign", "Only speakers of one campaign can be merged.")
    if bool(speaker.imported_as) != bool(into.imported_as):
        raise Refusal("imported", "An imported speaker cannot be merged with a contributor.")
    speaker.campaign.lock()
    _reload(speaker, into)
    if speaker.person_id == into.person_id:
        return
    survivor, former = into.merged_into or into, speaker.merged_into
    # Everyone points straight at the survivor, so that one query finds a person's takes.
    speaker.merged.update(merged_into=survivor)
    speaker.merged_into = survivor
    speaker.save(update_fields=["merged_into"])
    Speaker.objects.filter(pk=survivor.pk, team=None).update(team=speaker.team_id)
    credit.settle_speaker(survivor)
    if former:
        credit.settle_speaker(former)
    _reload(speaker, into)


@transaction.atomic
def unmerge(speaker: Speaker) -> None:
    """Make a merged speaker a person of their own again, and settle both."""
    speaker.campaign.lock()
    _reload(speaker)
    if (survivor := speaker.merged_into) is None:
        return
    speaker.merged_into = None
    speaker.save(update_fields=["merged_into"])
    credit.settle_speaker(survivor)
    credit.settle_speaker(speaker)
    _reload(speaker)


def _reload(*speakers: Speaker) -> None:
    for speaker in speakers:
        speaker.refresh_from_db()
