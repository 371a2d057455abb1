"""What waits for a reviewer, and in which order.

Gives each waiting recording to one reviewer at a time.

A share of decisions is heard again, blind, by a different person.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from accounts.models import User
from collector.recordings import decisions
from collector.recordings.models import Decision, Recording
from collector.review.filters import MOST, Filter
from collector.review.models import Claim, Pass, SecondOpinion
from collector.review.reviewer import Reviewer


def opinions_wanted(reviewer: Reviewer) -> QuerySet[Decision]:
    """Sampled decisions that this person had no hand in. A recording gets one second opinion."""
    return (
        decisions.standing()
        .filter(lot__in=range(min(reviewer.campaign.second_review_percent, 100)))
        .exclude(recording__in=reviewer.user.decisions.values("recording"))
        .exclude(recording__in=SecondOpinion.objects.values("decision__recording"))
    )


Status = Recording.Status
PASS_LASTS = timedelta(days=1)


class Queue:
    def __init__(self, reviewer: Reviewer, wanted: Filter) -> None:
        self.reviewer = reviewer
        scope = wanted.within(reviewer)
        self.held = scope.filter(status=Status.HELD)
        self.spot_checks = scope.filter(
            ~Exists(decisions.not_undone().filter(recording=OuterRef("pk"))),
            status=Status.ACCEPTED,
            lot__lt=reviewer.campaign.spot_check_percent,
        )
        self.second_opinions = scope.filter(pk__in=opinions_wanted(reviewer).values("recording"))

    def counts(self) -> dict[str, int]:
        return {
            "held": self.held[:MOST].count(),
            "second_opinions": self.second_opinions[:MOST].count(),
            "spot_checks": self.spot_checks[:MOST].count(),
            "passed": passes_of(self.reviewer).count(),
        }

    def still_waiting(self, pks: list[int]) -> set[int]:
        parts = (self.held, self.second_opinions, self.spot_checks)
        return {pk for part in parts for pk in part.filter(pk__in=pks).values_list("pk", flat=True)}

    def unclaimed(self, most: int) -> Iterator[int]:
        """Up to `most` from each part, in the order of review. Later parts are read on demand."""
        urgent = self.held.filter(speaker__in=self._kept_from_qualifying())
        yield from (pk for _, pk in self._first(urgent, most, "received_at"))
        # Mixed by age, or a queue that never empties would never show agreement.
        held = self._first(self.held, most, "received_at")
        again = self._first(self.second_opinions, most, "received_at")
        yield from (pk for _, pk in sorted(held + again)[:most])
        # By lot, so that a half-finished sample still covers the whole campaign.
        yield from (pk for _, pk in self._first(self.spot_checks, most, "lot"))

    def _first(self, part: QuerySet[Recording], most: int, by: str) -> list[tuple[object, int]]:
        claimed = Claim.objects.filter(expires_at__gt=timezone.now())
        free = part.exclude(pk__in=claimed.values("recording"))
        free = free.exclude(pk__in=passes_of(self.reviewer).values("recording"))
        return list(free.order_by(by, "pk").values_list(by, "pk")[:most])

    def _kept_from_qualifying(self) -> QuerySet:
        """Speakers who are short, and whom their held seconds would get there."""
        campaign = self.reviewer.campaign
        people = (
            campaign.recordings.filter(status=Status.HELD, source=None)
            .values(person=Coalesce("speaker__merged_into", "speaker"))
            .annotate(
                credited=Coalesce("speaker__merged_into__credited_ms", "speaker__credited_ms"),
                required=Coalesce(
                    "speaker__merged_into__terms__required_s", "speaker__terms__required_s"
                ),
            )
            .filter(credited__lt=F("required") * 1000)
            .annotate(held=Sum("voiced_ms"))
            .filter(held__gte=F("required") * 1000 - F("credited"))
            .values("person")
        )
        return campaign.speakers.filter(Q(pk__in=people) | Q(merged_into__in=people)).values("pk")


def passes_of(reviewer: Reviewer) -> QuerySet[Pass]:
    return Pass.objects.filter(
        user=reviewer.user,
        recording__campaign=reviewer.campaign,
        made_at__gt=timezone.now() - PASS_LASTS,
    )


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
