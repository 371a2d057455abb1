"""A coordinator moves work between people. Its text and revisions always stay."""

from typing import Any

from django.db import transaction
from django.db.models import Case, F, QuerySet, When
from django.utils import timezone

from accounts.models import User
from collector.campaigns import audit
from collector.checks.review.reviewer import Reviewer
from collector.refusals import Conflict, Refusal
from collector.transcripts.desk import IN_HAND
from collector.transcripts.models import Revision, Transcript

State = Transcript.State


def interrupt(transcripts: QuerySet[Transcript], **changes: Any) -> int:
    """A new version stops any open tab from saving. One that was never opened stays at 0."""
    version = F("version") + Case(When(baseline__isnull=True, then=0), default=1)
    return transcripts.update(
        version=version, last_change=None, changed_at=timezone.now(), **changes
    )


@transaction.atomic
def reassign(by: Reviewer, transcripts: QuerySet[Transcript], to: User | None) -> str:
    """Only what is unfinished. With nobody to go to, it waits for the next batch."""
    by.campaign.lock()
    unfinished = transcripts.filter(state__in=IN_HAND).exclude(transcriber=to)
    barred = Reviewer(by.campaign, to).barred if to else []
    stayed = unfinished.filter(recording__speaker__in=barred).count()
    allowed = unfinished.exclude(recording__speaker__in=barred).values("pk")
    # The state is tested on the row itself, so that a submission at this moment wins.
    still = Transcript.objects.filter(pk__in=allowed, state__in=IN_HAND)
    moved = interrupt(still, transcriber=to, checker=None)
    why = (
        f" {to} may not have their own takes or their team's: {stayed:,} stayed." if stayed else ""
    )
    if not moved:
        raise Conflict("nothing_to_move", f"No unfinished transcript was moved.{why}")
    done = f"Gave {_counted(moved)} to {to}." if to else f"Took back {_counted(moved)}."
    return _logged(by, done) + why


@transaction.atomic
def release_checks(by: Reviewer, transcripts: QuerySet[Transcript]) -> str:
    by.campaign.lock()
    begun = transcripts.exclude(state=State.VERIFIED).exclude(checker=None)
    if not (released := interrupt(begun, checker=None)):
        raise Conflict("not_begun", "Nobody is checking that now.")
    return _logged(by, f"Released the check of {_counted(released)} to any second person.")


@transaction.atomic
def reopen(by: Reviewer, transcript: Transcript, note: str) -> str:
    """Back to its transcriber, to be submitted and approved afresh."""
    if not note.strip():
        raise Refusal("no_note", "Say what needs to change before you reopen it.")
    by.campaign.lock()
    verified = Transcript.objects.filter(pk=transcript.pk, state=State.VERIFIED)
    if not interrupt(verified, state=State.RETURNED, checker=None):
        raise Conflict("not_verified", "Only a verified transcript can be reopened.")
    transcript.refresh_from_db()
    transcript.revisions.create(
        author=by.user,
        action=Revision.Action.RETURN,
        document=transcript.document,
        note=note,
        is_check=True,
    )
    return _logged(by, f"Reopened the verified transcript {transcript.label}.")


def _counted(count: int) -> str:
    return f"{count:,} transcript{'s' * (count != 1)}"


def _logged(by: Reviewer, summary: str) -> str:
    audit.record(by.campaign, by.user, audit.Kind.CAMPAIGN, summary)
    return summary
