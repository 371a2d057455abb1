"""Orders the recordings that wait for review, and gives each to one reviewer at a time.

The queue has three parts: held recordings, spot checks of accepted ones, and a share of decisions
that a different person hears again, blind. Spot checks are drawn by lot, and joined by the takes
that are credited although they have a flag that is always reviewed.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from accounts.models import User
from collector.recordings import decisions
from collector.recordings.models import Decision, Flag, Recording
from collector.review.filters import MOST_LISTED, Filter
from collector.review.models import Claim, Pass, SecondOpinion
from collector.review.reviewer import Reviewer
from qc.flags import ALWAYS_REVIEWED

Status = Recording.Status
CLAIM_LIFETIME = timedelta(minutes=15)
PASS_LIFETIME = timedelta(days=1)
CLAIMS_EACH = 2  # The one being heard, and the one being loaded.
CANDIDATES = 20  # Reviewers who ask at the same moment all try the same recordings first.


class Queue:
    """The recordings that wait for one reviewer, under one filter."""

    def __init__(self, reviewer: Reviewer, filters: Filter) -> None:
        self.reviewer = reviewer
        scope = filters.apply(reviewer)
        self.held = scope.filter(status=Status.HELD)
        undecided = ~Exists(decisions.not_undone().filter(recording=OuterRef("pk")))
        credited = Q(undecided, status=Status.ACCEPTED)
        drawn = Q(lot__lt=reviewer.campaign.spot_check_percent)
        self.drawn = scope.filter(credited, drawn)
        # Apart from the drawn ones, so that each query has an index to go by.
        self.noted = filters.apply(reviewer, few=True).filter(
            credited,
            ~drawn,
            Q(source=None),
            pk__in=Flag.objects.filter(name__in=ALWAYS_REVIEWED).values("recording"),
        )
        self.second_opinions = scope.filter(pk__in=opinions_wanted(reviewer).values("recording"))

    def counts(self) -> dict[str, int]:
        """Count each part of the queue, up to a limit, and the reviewer's passes."""
        return {
            "held": self.held[:MOST_LISTED].count(),
            "second_opinions": self.second_opinions[:MOST_LISTED].count(),
            "spot_checks": sum(part[:MOST_LISTED].count() for part in (self.noted, self.drawn)),
            "passed": passes_of(self.reviewer).count(),
        }

    def still_waiting(self, pks: list[int]) -> set[int]:
        """Return those of these ids that are in any part of the queue."""
        parts = (self.held, self.second_opinions, self.noted, self.drawn)
        return {pk for part in parts for pk in part.filter(pk__in=pks).values_list("pk", flat=True)}

    def unclaimed(self, most: int) -> Iterator[int]:
        """Yield up to `most` ids from each part, in the order of review.

        Later parts are read only on demand. An id can come twice.
        """
        urgent = self.held.filter(speaker__in=self._kept_from_qualifying())
        yield from self._first_free(urgent, most)
        # Mixed by age, or a queue that never empties would never show agreement.
        mixed = self._first_free(self.held, most) + self._first_free(self.second_opinions, most)
        yield from sorted(mixed)[:most]
        # By lot, so that a half-finished sample still covers the whole campaign.
        yield from self._first_free(self.drawn, most, "lot")
        yield from self._first_free(self.noted, most, "lot")

    def _first_free(self, part: QuerySet[Recording], most: int, *first_by: str) -> list[int]:
        """Return the ids of the earliest recordings that are neither claimed nor passed."""
        claimed = Claim.objects.filter(expires_at__gt=timezone.now())
        free = part.exclude(pk__in=claimed.values("recording"))
        free = free.exclude(pk__in=passes_of(self.reviewer).values("recording"))
        # Ordered by the bare id, SQLite would walk the whole campaign to save itself a short sort.
        return list(
            free.order_by(*first_by or [F("pk") + 0], "pk").values_list("pk", flat=True)[:most]
        )

    def _kept_from_qualifying(self) -> QuerySet:
        """Return the speakers who are short, and whose held seconds would qualify them."""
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


def fill_claims(queue: Queue) -> list[int]:
    """Renew the reviewer's claims, claim more up to `CLAIMS_EACH`, and return the ids in order."""
    reviewer, now = queue.reviewer, timezone.now()
    own = claims_of(reviewer)
    own.filter(expires_at__gt=now).update(expires_at=now + CLAIM_LIFETIME)
    live = list(own.filter(expires_at__gt=now).order_by("pk").values_list("recording", flat=True))
    waiting = queue.still_waiting(live)
    kept = [pk for pk in live if pk in waiting]
    own.exclude(recording__in=kept).delete()

    candidates = queue.unclaimed(CANDIDATES)
    while len(kept) < CLAIMS_EACH and (pk := next(candidates, None)):
        if not claim(pk, reviewer.user):
            continue
        if queue.still_waiting([pk]):
            kept.append(pk)
        else:  # Decided, and so let go, since it was listed.
            own.filter(recording=pk).delete()
    return kept


def claim(recording_pk: int, user: User) -> bool:
    """Claim a recording, and return whether that worked.

    Of any number who try at once, the unique column lets one succeed.
    """
    now = timezone.now()
    Claim.objects.filter(recording=recording_pk, expires_at__lte=now).delete()
    try:
        with transaction.atomic():
            Claim.objects.create(
                recording_id=recording_pk, user=user, expires_at=now + CLAIM_LIFETIME
            )
    except IntegrityError:
        return False
    return True


def release_claims(recordings: Sequence[Recording]) -> None:
    """Delete the claims on these recordings, whoever holds them."""
    Claim.objects.filter(recording__in=recordings).delete()


def claims_of(reviewer: Reviewer) -> QuerySet[Claim]:
    return Claim.objects.filter(user=reviewer.user, recording__campaign=reviewer.campaign)


@transaction.atomic
def pass_recording(reviewer: Reviewer, recording: Recording) -> None:
    """Leave a recording to the other reviewers for a day, and give up its claim."""
    Pass.objects.update_or_create(
        user=reviewer.user, recording=recording, defaults={"made_at": timezone.now()}
    )
    claims_of(reviewer).filter(recording=recording).delete()


def undo_pass(reviewer: Reviewer, recording: Recording) -> None:
    """Undo a pass, and claim the recording again unless another reviewer has it."""
    Pass.objects.filter(user=reviewer.user, recording=recording).delete()
    claim(recording.pk, reviewer.user)


def passes_of(reviewer: Reviewer) -> QuerySet[Pass]:
    """Return the reviewer's passes that have not expired."""
    return Pass.objects.filter(
        user=reviewer.user,
        recording__campaign=reviewer.campaign,
        made_at__gt=timezone.now() - PASS_LIFETIME,
    )


def opinions_wanted(reviewer: Reviewer) -> QuerySet[Decision]:
    """Return the sampled decisions on which this person can give a second opinion.

    They must have had no hand in the recording, and a recording gets only one second opinion.
    """
    return (
        decisions.standing()
        .filter(lot__in=range(min(reviewer.campaign.second_review_percent, 100)))
        .exclude(recording__status=Status.HELD)  # Found to be a copy since: it needs a verdict.
        .exclude(recording__in=reviewer.user.decisions.values("recording"))
        .exclude(recording__in=SecondOpinion.objects.values("decision__recording"))
    )
