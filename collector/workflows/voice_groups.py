"""A coordinator's answer to speakers who sound like one person."""

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit
from collector.campaigns.models import Campaign, Speaker
from collector.checks.deep import groups
from collector.checks.deep.models import VoiceMatch
from collector.refusals import Conflict, Refusal
from collector.workflows import oversight


@transaction.atomic
def answer(campaign: Campaign, chosen: set[int], action: str, user: User) -> None:
    campaign.lock()
    if not chosen:
        raise Refusal("invalid", "Tick the speakers that you mean.")
    if not any(chosen <= group.people for group in groups.open_groups(campaign)):
        raise Conflict("group_changed", "That group has changed. Please look at it again.")
    people = list(campaign.speakers.filter(pk__in=chosen).order_by("pk"))
    everyone = [
        *chosen,
        *Speaker.objects.filter(merged_into__in=chosen).values_list("pk", flat=True),
    ]
    if action == "merge":
        if len(people) < 2:
            raise Refusal("invalid", "Tick at least two speakers to merge.")
        for speaker in people[1:]:
            oversight.merge_speakers(speaker, people[0], user)
    elif action == "dismiss":
        groups.close(campaign, everyone, VoiceMatch.State.DISMISSED)
        summary = f"Dismissed the voice match of {', '.join(map(str, people))}"
        audit.record(campaign, user, audit.Kind.PEOPLE, summary)
    elif action == "refuse":
        for speaker in people:
            oversight.pause_and_reject(speaker, "other_speaker", user)
        groups.close(campaign, everyone, VoiceMatch.State.REFUSED)
    else:
        raise Refusal("invalid", "Choose merge, dismiss or refuse.")
