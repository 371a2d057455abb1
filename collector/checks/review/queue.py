"""What waits for a reviewer, and in which order."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from collector.checks.models import Claim, Pass
from collector.checks.review import opinions
from collector.checks.review.filters import MOST, Filter
from collector.checks.review.reviewer import Reviewer
from collector.recordings import decisions
from collector.recordings.models import Recording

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
        self.second_opinions = scope.filter(pk__in=opinions.wanted(reviewer).values("recording"))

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
