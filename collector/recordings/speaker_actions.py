"""Moves, pauses, merges and separates speakers for a coordinator, and logs each action."""

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from collector.campaigns import audit_log, capacity
from collector.campaigns.models import Speaker, Team
from collector.core.refusals import Refusal
from collector.recordings import decisions, merges
from collector.recordings.models import Recording


@transaction.atomic
def move(speaker: Speaker, team: Team | None, user: User) -> None:
    """Move a speaker, and those merged with them, to a team or out of any, within the budget."""
    with capacity.within_budget(speaker.campaign):
        speaker.same_person().update(team=team, team_is_borrowed=False)
    _log(speaker, user, f"Moved {speaker} to {f'team {team}' if team else 'no team'}")


@transaction.atomic
def set_paused(speaker: Speaker, paused: bool, user: User) -> None:
    speaker.campaign.lock()
    speaker.same_person().update(paused_at=timezone.now() if paused else None)
    _log(speaker, user, f"{'Paused' if paused else 'Resumed'} {speaker}")


@transaction.atomic
def pause_and_reject(speaker: Speaker, reason: str, user: User) -> None:
    """Pause a speaker and reject all of their takes, to deal with a flood in one step."""
    set_paused(speaker, True, user)
    takes = Recording.objects.filter(speaker__in=speaker.same_person())
    done = takes.filter(status=Recording.Status.REJECTED)
    if reason in decisions.RECALLING:  # One rejected for another reason can still be in a release.
        recalled = decisions.standing().filter(recording__in=done, reason__in=decisions.RECALLING)
        done = done.filter(pk__in=recalled.values("recording"))
    decisions.decide(speaker.campaign, list(takes.exclude(pk__in=done)), user, "reject", reason)


@transaction.atomic
def merge_speakers(speaker: Speaker, into: Speaker, user: User) -> None:
    if speaker.person_id == into.person_id:
        raise Refusal("invalid", f"{speaker} and {into} are one person already.")
    merges.merge(speaker, into)
    _log(speaker, user, f"Merged {speaker} into {speaker.merged_into}")


@transaction.atomic
def unmerge_speaker(speaker: Speaker, user: User) -> None:
    if survivor := speaker.merged_into:
        merges.unmerge(speaker)
        _log(speaker, user, f"Separated {speaker} from {survivor}")


def _log(speaker: Speaker, user: User, summary: str) -> None:
    audit_log.record(speaker.campaign, user, audit_log.Kind.PEOPLE, summary, speaker)
