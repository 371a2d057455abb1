"""Speakers who seem to be one person, and what a coordinator has said of them."""

from collections.abc import Collection
from dataclasses import dataclass

from collector.campaigns.models import Campaign
from collector.checks.deep import choices
from collector.checks.deep.models import VoiceMatch


@dataclass
class Group:
    people: set[int]
    score: float


def open_groups(campaign: Campaign) -> list[Group]:
    """Likeliest first. Merged speakers count as the one person that they are."""
    if "same_voice" not in choices.chosen(campaign):
        return []
    matches = campaign.voice_matches.filter(state=VoiceMatch.State.OPEN).order_by("-score")
    rows = matches.values_list(
        "first", "first__merged_into", "second", "second__merged_into", "score"
    )
    group_of: dict[int, Group] = {}
    for first, first_person, second, second_person, score in rows:
        pair = {first_person or first, second_person or second}
        if len(pair) == 2:
            parts = [group_of.get(person) or Group({person}, score) for person in pair]
            small, large = sorted(parts, key=lambda group: len(group.people))
            if small is not large:
                large.people |= small.people
                large.score = max(large.score, small.score)
                group_of.update(dict.fromkeys(small.people | pair, large))
    distinct = {id(group): group for group in group_of.values()}.values()
    return sorted(distinct, key=lambda group: (-len(group.people), -group.score))


def close(campaign: Campaign, speakers: Collection[int], state: str) -> None:
    """Settles the open matches between these speakers and anyone."""
    matches = campaign.voice_matches.filter(state=VoiceMatch.State.OPEN)
    (matches.filter(first__in=speakers) | matches.filter(second__in=speakers)).update(state=state)
