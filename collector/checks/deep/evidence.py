"""Why a speaker is in doubt, in sentences for a coordinator."""

from collections.abc import Collection

from django.db.models import Q

from collector.campaigns.models import Campaign, Speaker
from collector.checks.deep import doubting, groups

LABELS = {
    "off_topic": "Off topic",
    "repetitive": "Repetitive",
    "wrong_language": "Another language",
    "second_voice": "A second voice",
    "voice_changed": "Another voice",
}
MOST_NAMED = 6


def of_speech(campaign: Campaign, people: Collection[int]) -> dict[int, list[str]]:
    flags = doubting.speaker_flags(campaign).filter(
        Q(speaker__in=people) | Q(speaker__merged_into__in=people)
    )
    found: dict[int, list[str]] = {}
    for speaker, survivor, name, figures in flags.values_list(
        "speaker", "speaker__merged_into", "name", "evidence"
    ):
        sentence = "{}: {takes} of {of} takes, {share:.0%} of their speech.".format(
            LABELS[name], **figures
        )
        found.setdefault(survivor or speaker, []).append(sentence)
    return found


def of_voices(campaign: Campaign, people: Collection[int]) -> dict[int, list[str]]:
    found = {}
    for group in groups.open_groups(campaign):
        for person in group.people.intersection(people):
            others = sorted(group.people - {person})
            named = ", ".join(Speaker(pk=pk).pseudonym for pk in others[:MOST_NAMED])
            more = f" and {len(others) - MOST_NAMED} more" if len(others) > MOST_NAMED else ""
            found[person] = [f"Sounds like {named}{more} (score {group.score:.2f})."]
    return found
