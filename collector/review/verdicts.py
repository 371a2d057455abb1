"""Applies a reviewer's decisions, second opinions and undos.

Each names the version of the recording that the reviewer saw, and is refused if that is stale.
Sending one again, as after a lost reply, succeeds and changes nothing.
"""

from collections.abc import Iterable, Mapping
from uuid import UUID

from django.db import transaction
from django.dispatch import Signal

from collector.core.refusals import Conflict, Gone, NotAllowed, Refusal
from collector.recordings import decisions
from collector.recordings.models import Decision, Recording
from collector.review import queue
from collector.review.filters import Filter
from collector.review.models import SecondOpinion
from collector.review.reviewer import Reviewer

MOST_AT_ONCE = 100
# Sent by a campaign, under its lock, just before a `user`'s `verdict` on `recordings` is stored.
# `was_asked` says that it is on one recording alone, which waited in the queue.
deciding = Signal()
undone = Signal()  # Likewise, just after a `user` has undone something on `recordings`.


@transaction.atomic
def decide(
    reviewer: Reviewer, seen: Mapping[UUID, int], verdict: str, reason: str, tags: Iterable[str]
) -> list[dict[str, object]]:
    """Give one verdict on all the recordings in `seen`, and return each new status and version."""
    recordings, versions = _lock_chosen(reviewer, seen)
    campaign, user = reviewer.campaign, reviewer.user
    reason, tags = decisions.validate_reason(verdict, reason), decisions.validate_tags(tags)
    if not _is_repeat(versions, user_id=user.pk, verdict=verdict, reason=reason, tags=tags):
        was_asked = len(recordings) == 1 and bool(
            queue.Queue(reviewer, Filter()).still_waiting([recordings[0].pk])
        )
        _announce(reviewer, recordings, verdict, was_asked)
        decisions.decide(campaign, recordings, user, verdict, reason, tags=tags, seen=versions)
    queue.release_claims(recordings)
    versions = decisions.versions(recordings)
    decided = Recording.objects.filter(pk__in=versions).values_list("pk", "uuid", "status")
    return [{"id": uuid, "status": status, "version": versions[pk]} for pk, uuid, status in decided]


@transaction.atomic
def give_opinion(
    reviewer: Reviewer,
    recording: Recording,
    version: int,
    verdict: str,
    reason: str,
    tags: Iterable[str],
) -> None:
    """Record a second opinion on a recording's standing decision. Its status stays as it is."""
    reason, tags = decisions.validate_reason(verdict, reason), decisions.validate_tags(tags)
    reviewer.campaign.lock()
    given = SecondOpinion.objects.filter(decision__recording=recording, user=reviewer.user)
    if (verdict, reason, tags) in given.values_list("verdict", "reason", "tags"):
        return
    decision = queue.opinions_wanted(reviewer).filter(recording=recording).first()
    if decision is None or decisions.versions([recording])[recording.pk] != version:
        raise Conflict("stale", "This recording does not need a second opinion from you now.")
    _announce(reviewer, [recording], verdict, was_asked=True)
    SecondOpinion.objects.create(
        decision=decision, user=reviewer.user, verdict=verdict, reason=reason, tags=tags
    )
    decisions.decided.send(reviewer.campaign, recordings=[recording])
    queue.release_claims([recording])


@transaction.atomic
def undo(reviewer: Reviewer, recording: Recording, version: int) -> None:
    """Take back the reviewer's own second opinion or decision, and claim the recording again.

    A coordinator can undo anyone's decision.
    """
    reviewer.campaign.lock()
    versions = {recording.pk: version}
    opinion = SecondOpinion.objects.filter(
        decision__in=decisions.standing().filter(recording=recording), user=reviewer.user
    )
    is_current = decisions.versions([recording]) == versions
    if is_current and opinion.exists():
        opinion.delete()
        undone.send(reviewer.campaign, user=reviewer.user, recordings=[recording])
    # With their opinion taken back, a repeat must not go on to undo the decision under it.
    elif not (is_current and _awaits_their_opinion(reviewer, recording)):
        _undo_decisions(reviewer, [recording], versions)
    queue.claim(recording.pk, reviewer.user)


@transaction.atomic
def undo_decisions(reviewer: Reviewer, seen: Mapping[UUID, int]) -> None:
    """Take back the standing decisions on all the recordings in `seen`, or on none."""
    _undo_decisions(reviewer, *_lock_chosen(reviewer, seen))


def _announce(
    reviewer: Reviewer, recordings: list[Recording], verdict: str, was_asked: bool
) -> None:
    about = {"recordings": recordings, "verdict": verdict, "was_asked": was_asked}
    deciding.send(reviewer.campaign, user=reviewer.user, **about)


def _undo_decisions(
    reviewer: Reviewer, recordings: list[Recording], versions: dict[int, int]
) -> None:
    if _is_repeat(versions, is_undo=True, user_id=reviewer.user.pk):
        return
    if decisions.versions(recordings) != versions:
        which = "this recording" if len(recordings) == 1 else "one of these recordings"
        raise Conflict("stale", f"Someone decided {which} meanwhile. Nothing was undone.")
    standing = decisions.standing().filter(recording__in=recordings)
    if len(recordings) > 1 and standing.count() < len(recordings):
        raise Conflict("undecided", "One of these has no decision to undo. Nothing was undone.")
    if not reviewer.coordinates and standing.exclude(user=reviewer.user).exists():
        raise NotAllowed("not_yours", "Only a coordinator can undo another person's decision.")
    for recording in recordings:
        decisions.undo(reviewer.campaign, recording, reviewer.user)
    undone.send(reviewer.campaign, user=reviewer.user, recordings=recordings)


def _lock_chosen(
    reviewer: Reviewer, seen: Mapping[UUID, int]
) -> tuple[list[Recording], dict[int, int]]:
    """Take the campaign's lock, and return the chosen recordings with the version seen of each."""
    if not 0 < len(seen) <= MOST_AT_ONCE:
        raise Refusal("invalid", f"Choose from 1 to {MOST_AT_ONCE} recordings.")
    reviewer.campaign.lock()
    recordings = reviewer.among(seen)
    if len(recordings) < len(seen):
        raise Gone("deleted", "A recording was deleted, or is not yours to review.")
    return recordings, {recording.pk: seen[recording.uuid] for recording in recordings}


def _is_repeat(versions: dict[int, int], is_undo: bool = False, **fields: object) -> bool:
    """Return whether each recording has had just one decision or undo since, with these fields."""
    rows = Decision.objects.filter(recording__in=versions)
    since = [row for row in rows if row.pk > versions[row.recording_id]]
    return sorted(row.recording_id for row in since) == sorted(versions) and all(
        bool(row.undoes_id) == is_undo and fields.items() <= vars(row).items() for row in since
    )


def _awaits_their_opinion(reviewer: Reviewer, recording: Recording) -> bool:
    claimed = queue.claims_of(reviewer).filter(recording=recording).exists()
    return claimed and queue.opinions_wanted(reviewer).filter(recording=recording).exists()
