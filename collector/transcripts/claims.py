"""Gives each checker a submitted transcript of their own."""

from datetime import timedelta
from uuid import UUID

from django.db.models import Case, When
from django.utils import timezone

from collector.review.reviewer import Reviewer
from collector.transcripts import access
from collector.transcripts.models import AUDIO_MS, Transcript

# With the audio's length added, since listening saves nothing.
CLAIM = timedelta(minutes=30)


def claim_next(reviewer: Reviewer) -> UUID | None:
    """Claim this person's next check, and return its recording's id. None if none is waiting.

    One that they already hold comes first. A claim lapses unless they save a change.
    """
    user = reviewer.user
    own_first = Case(When(checker=user, then=0), default=1)
    while True:
        waiting = access.to_check(reviewer).order_by(own_first, "batch", "pk")
        pk = waiting.values_list("pk", flat=True).first()
        if pk is None:
            return None
        row = Transcript.objects.filter(pk=pk, state=Transcript.State.SUBMITTED)
        for uuid, audio_ms in row.values_list("recording__uuid", AUDIO_MS):
            until = timezone.now() + CLAIM + timedelta(milliseconds=audio_ms or 0)
            # Tested on the row itself, so that of two people at one moment only one gets it.
            claimed = row.filter(access.unclaimed()).update(checker=user, claimed_until=until)
            if claimed or row.filter(checker=user).exists():
                return uuid
