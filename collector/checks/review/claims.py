"""Gives each waiting recording to one reviewer at a time."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from collector.checks.models import Claim, Pass
from collector.checks.review.queue import Queue
from collector.checks.review.reviewer import Reviewer
from collector.recordings.models import Recording

LASTS = timedelta(minutes=15)
IN_HAND = 2  # The one being heard, and the one being loaded.
TRIES = 20  # Reviewers who ask at the same moment all try the same recordings first.


def fill(queue: Queue) -> list[int]:
    """The reviewer's recordings in order: those still claimed, renewed, and then new ones."""
    reviewer, now = queue.reviewer, timezone.now()
    own = claims_of(reviewer)
    own.filter(expires_at__gt=now).update(expires_at=now + LASTS)
    live = list(own.filter(expires_at__gt=now).order_by("pk").values_list("recording", flat=True))
    waiting = queue.still_waiting(live)
    kept = [pk for pk in live if pk in waiting]
    own.exclude(recording__in=kept).delete()

    candidates = queue.unclaimed(TRIES)
    while len(kept) < IN_HAND and (pk := next(candidates, None)):
        if not take(pk, reviewer.user):
            continue
        if queue.still_waiting([pk]):
            kept.append(pk)
        else:  # Decided, and so let go, since it was listed.
            own.filter(recording=pk).delete()
    return kept


def take(recording_pk: int, user: User) -> bool:
    """Of any number who try at once, the unique column lets one succeed."""
    now = timezone.now()
    Claim.objects.filter(recording=recording_pk, expires_at__lte=now).delete()
    try:
        with transaction.atomic():
            Claim.objects.create(recording_id=recording_pk, user=user, expires_at=now + LASTS)
    except IntegrityError:
        return False
    return True


def claims_of(reviewer: Reviewer) -> QuerySet[Claim]:
    return Claim.objects.filter(user=reviewer.user, recording__campaign=reviewer.campaign)


def end(recordings: Sequence[Recording]) -> None:
    Claim.objects.filter(recording__in=recordings).delete()


@transaction.atomic
def pass_on(reviewer: Reviewer, recording: Recording) -> None:
    Pass.objects.update_or_create(
        user=reviewer.user, recording=recording, defaults={"made_at": timezone.now()}
    )
    claims_of(reviewer).filter(recording=recording).delete()


def take_back(reviewer: Reviewer, recording: Recording) -> None:
    Pass.objects.filter(user=reviewer.user, recording=recording).delete()
    take(recording.pk, reviewer.user)
