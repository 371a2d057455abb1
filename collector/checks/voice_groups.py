"""Groups the speakers who sound like one person, and applies a coordinator's decision on them.

It also finds the speakers who are linked by a voice match or a merge, so that splits and gold sets
can treat them as one person.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import OuterRef, Subquery

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign, Speaker
from collector.checks.models import VoiceMatch
from collector.core.refusals import Conflict, Refusal
from collector.recordings import speaker_actions
from collector.recordings.models import Recording

MOST_NAMED = 6


@dataclass
class Group:
    """The ids of people whom open voice matches connect, and the best score among them."""

    people: set[int]
    score: float


def open_groups(campaign: Campaign) -> list[Group]:
    """Return the undecided groups, largest first and then by score.

    Merged speakers count as one person.
    """
    if "same_voice" not in campaign.deep_checks:
        return []
    matches = campaign.voice_matches.filter(state=VoiceMatch.State.OPEN).order_by("-score")
    rows = matches.values_list(
        "first", "first__merged_into", "second", "second__merged_into", "score"
    )
    pairs = [
        (first_person or first, second_person or second, score)
        for first, first_person, second, second_person, score in rows
    ]
    pairs = [(one, other, score) for one, other, score in pairs if one != other]
    person_of = group_linked((one, other) for one, other, _score in pairs)
    groups: dict[int, Group] = {}
    for one, other, score in pairs:  # A group's first pair has its highest score.
        groups.setdefault(person_of[one], Group(set(), score)).people |= {one, other}
    return sorted(groups.values(), key=lambda group: (-len(group.people), -group.score))


def matched_people(campaign: Campaign) -> Iterable[int]:
    """Return the ids of everyone who is in an undecided group."""
    return [person for group in open_groups(campaign) for person in group.people]


def with_members(groups: list[Group]) -> list[dict[str, Any]]:
    """Return each group's score and speakers, with their teams and longest own takes."""
    takes = Recording.objects.filter(speaker=OuterRef("pk")).exclude(duration_ms=None)
    takes = takes.exclude(flags__name="duplicate")
    longest = Subquery(takes.order_by("-voiced_ms").values("uuid")[:1])
    speakers = Speaker.objects.select_related("team").annotate(sample=longest)
    by_id = speakers.in_bulk([person for group in groups for person in group.people])
    return [
        {"score": group.score, "members": [by_id[pk] for pk in sorted(group.people)]}
        for group in groups
    ]


def explain_matches(campaign: Campaign, people: Collection[int]) -> dict[int, list[str]]:
    """Return, for each of these people in a group, a sentence that says whom they sound like."""
    found = {}
    for group in open_groups(campaign):
        for person in group.people.intersection(people):
            others = sorted(group.people - {person})
            named = ", ".join(Speaker(pk=pk).pseudonym for pk in others[:MOST_NAMED])
            more = f" and {len(others) - MOST_NAMED} more" if len(others) > MOST_NAMED else ""
            likeness = f"likeness {group.score:.0%}, where strangers have 0%"
            found[person] = [f"Sounds like {named}{more} ({likeness})."]
    return found


@transaction.atomic
def resolve(campaign: Campaign, chosen: set[int], action: str, user: User) -> None:
    """Merge, dismiss or refuse the chosen speakers, who must all be in one open group."""
    campaign.lock()
    if not chosen:
        raise Refusal("invalid", "Tick the speakers that you mean.")
    if not any(chosen <= group.people for group in open_groups(campaign)):
        raise Conflict("group_changed", "That group has changed. Please look at it again.")
    speakers = list(campaign.speakers.filter(pk__in=chosen).order_by("pk"))
    everyone = [
        *chosen,
        *Speaker.objects.filter(merged_into__in=chosen).values_list("pk", flat=True),
    ]
    if action == "merge":
        if len(speakers) < 2:
            raise Refusal("invalid", "Tick at least two speakers to merge.")
        for speaker in speakers[1:]:
            speaker_actions.merge_speakers(speaker, speakers[0], user)
    elif action == "dismiss":
        _close_matches(campaign, everyone, VoiceMatch.State.DISMISSED)
        summary = f"Dismissed the voice match of {', '.join(map(str, speakers))}"
        audit_log.record(campaign, user, audit_log.Kind.PEOPLE, summary)
    elif action == "refuse":
        for speaker in speakers:
            speaker_actions.pause_and_reject(speaker, "other_speaker", user)
        _close_matches(campaign, everyone, VoiceMatch.State.REFUSED)
    else:
        raise Refusal("invalid", "Choose merge, dismiss or refuse.")


def linked_pairs(campaign: Campaign) -> list[tuple[int, int]]:
    """Return the pairs of speakers who are, or may be, one person."""
    matches = campaign.voice_matches.exclude(state=VoiceMatch.State.DISMISSED)
    merges = campaign.speakers.filter(merged_into__isnull=False)
    return [*matches.values_list("first", "second"), *merges.values_list("pk", "merged_into")]


def group_linked(pairs: Iterable[tuple[int, int]]) -> dict[int, int]:
    """Map each id in these pairs to the lowest id that a chain of pairs connects it with."""
    parent: dict[int, int] = {}

    def root(node: int) -> int:
        while parent.setdefault(node, node) != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    for first, second in pairs:
        low, high = sorted((root(first), root(second)))
        parent[high] = low
    return {node: root(node) for node in list(parent)}


def _close_matches(campaign: Campaign, speakers: Collection[int], state: str) -> None:
    """Give this state to every open match that involves one of these speakers."""
    matches = campaign.voice_matches.filter(state=VoiceMatch.State.OPEN)
    (matches.filter(first__in=speakers) | matches.filter(second__in=speakers)).update(state=state)
