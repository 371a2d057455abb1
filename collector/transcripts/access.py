"""Decides which transcripts one person may see, change and check."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from collector.review import objections
from collector.review.reviewer import Reviewer
from collector.transcripts.models import Revision, Transcript

State = Transcript.State
IN_HAND = (State.ASSIGNED, State.RETURNED)
EDIT, CHECK, READ = "edit", "check", "read"


def visible(reviewer: Reviewer) -> QuerySet[Transcript]:
    """Return the transcripts that this person may open."""
    transcripts = reviewer.campaign.transcripts.exclude(recording__speaker__in=reviewer.withheld)
    if reviewer.coordinates:
        return transcripts
    own = Q(transcriber=reviewer.user) | Q(checker=reviewer.user)
    return transcripts.filter(own | Q(state=State.SUBMITTED))


def mode(transcript: Transcript, reviewer: Reviewer) -> str:
    """Return whether this person may EDIT, CHECK or only READ the transcript."""
    if transcript.recording.speaker_id in reviewer.barred:
        return READ
    own = transcript.transcriber_id == reviewer.user.pk
    if transcript.state in IN_HAND:
        return EDIT if own else READ
    if transcript.state != State.SUBMITTED or own:
        return READ
    return READ if _written_by(reviewer, transcript.pk).exists() else CHECK


def to_edit(reviewer: Reviewer) -> QuerySet[Transcript]:
    """Return this person's unfinished transcripts, with those that were returned first."""
    own = _workable(reviewer).filter(transcriber=reviewer.user, state__in=IN_HAND)
    return own.order_by("-state", "batch", "pk")


def to_check(reviewer: Reviewer) -> QuerySet[Transcript]:
    """Return the submitted transcripts that this person may check.

    Once someone has begun to check one, it is offered to nobody else.
    """
    others = _workable(reviewer).exclude(Exists(_written_by(reviewer, OuterRef("pk"))))
    waiting = others.filter(state=State.SUBMITTED).exclude(transcriber=reviewer.user)
    return waiting.filter(Q(checker=None) | Q(checker=reviewer.user)).order_by("batch", "pk")


def _workable(reviewer: Reviewer) -> QuerySet[Transcript]:
    transcripts = reviewer.campaign.transcripts.exclude(recording__speaker__in=reviewer.barred)
    return transcripts.exclude(objections.exists_for("recording"))


def _written_by(reviewer: Reviewer, transcript: int | OuterRef) -> QuerySet[Revision]:
    """Return the revisions that this person made as a transcriber.

    Whoever once worked on a transcript never checks it, whoever holds it now.
    """
    # The sum keeps SQLite from walking all that this person ever wrote.
    revisions = Revision.objects.alias(by=F("author") + 0).filter(transcript=transcript)
    return revisions.filter(by=reviewer.user.pk, is_check=False)
