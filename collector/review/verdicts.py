"""Applies a reviewer's decisions, second opinions and undos.

Each names the version of the recording that the reviewer saw, and is refused if that is stale.
"""

from collections.abc import Iterable, Mapping
from uuid import UUID

from django.db import transaction

from collector.core.refusals import Conflict, Gone, NotAllowed, Refusal
from collector.recordings import decisions
from collector.recordings.models import Recording
from collector.review import queue
from collector.review.models import SecondOpinion
from collector.review.reviewer import Reviewer

MOST_AT_ONCE = 100


@transaction.atomic
def decide(
    reviewer: Reviewer, seen: Mapping[UUID, int], verdict: str, reason: str, tags: Iterable[str]
) -> list[dict[str, object]]:
    """Give one verdict on all the recordings in `seen`, and return each new status and version."""
    if not 0 < len(seen) <= MOST_AT_ONCE:
        raise Refusal("invalid", f"Choose from 1 to {MOST_AT_ONCE} recordings.")
    recordings = reviewer.among(seen)
    if len(recordings) < len(seen):
        raise Gone("deleted", "A recording was deleted, or is not yours to review.")
    versions = {recording.pk: seen[recording.uuid] for recording in recordings}
    campaign, user = reviewer.campaign, reviewer.user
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
    decision = queue.opinions_wanted(reviewer).filter(recording=recording).first()
    if decision is None or decisions.versions([recording])[recording.pk] != version:
        raise Conflict("stale", "This recording does not need a second opinion from you now.")
    SecondOpinion.objects.create(
        decision=decision, user=reviewer.user, verdict=verdict, reason=reason, tags=tags
    )
    queue.release_claims([recording])


@transaction.atomic
def undo(reviewer: Reviewer, recording: Recording, version: int) -> None:
    """Take back the reviewer's own second opinion or decision, and claim the recording again.

    A coordinator can undo anyone's decision.
    """
    reviewer.campaign.lock()
    if decisions.versions([recording])[recording.pk] != version:
        raise Conflict("stale", "Someone decided this recording meanwhile. Nothing was undone.")
    decision = decisions.standing().filter(recording=recording).first()
    opinion = SecondOpinion.objects.filter(decision=decision, user=reviewer.user)
    if opinion.exists():
        opinion.delete()
    elif decision and decision.user_id != reviewer.user.pk and not reviewer.coordinates:
        raise NotAllowed("not_yours", "Only a coordinator can undo another person's decision.")
    else:
        decisions.undo(reviewer.campaign, recording, reviewer.user)
    queue.claim(recording.pk, reviewer.user)
