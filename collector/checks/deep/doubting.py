"""Whose pay waits on the deep lane, why, and how a coordinator ends the wait."""

from collections.abc import Iterable

from django.db.models import QuerySet

from collector.campaigns.models import Campaign, Speaker
from collector.checks.deep import asking, choices, groups
from collector.checks.deep.models import SpeakerChecks
from collector.recordings.models import Flag


def speaker_flags(campaign: Campaign) -> QuerySet[Flag]:
    names = choices.chosen(campaign).intersection(choices.DOUBTING)
    # Asking for a range makes the database start from the few flags that have a speaker.
    return Flag.objects.filter(speaker__gt=0, speaker__campaign=campaign, name__in=names)


def doubted(campaign: Campaign) -> Iterable[int]:
    return speaker_flags(campaign).values_list("speaker", flat=True)


def matched(campaign: Campaign) -> Iterable[int]:
    return [person for group in groups.open_groups(campaign) for person in group.people]


def awaited(campaign: Campaign) -> Iterable[int]:
    return asking.unfinished(campaign).filter(waived=False).values_list("speaker", flat=True)


def allow_speech(speakers: QuerySet[Speaker]) -> None:
    flags = Flag.objects.filter(speaker__in=speakers, name__in=choices.DOUBTING)
    for flag in flags:
        seen = flag.evidence["flagged_ms"]
        SpeakerChecks.objects.filter(speaker=flag.speaker).update(allowed_ms=seen)
    flags.delete()


def waive(speakers: QuerySet[Speaker]) -> int:
    """Until their next take. Whatever the checks find later still stops later pay."""
    return SpeakerChecks.objects.filter(speaker__in=speakers).update(waived=True)
