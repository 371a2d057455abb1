"""Decides which transcripts one person may see, change and check."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from collector.campaigns.models import Campaign
from collector.recordings.models import Recording
from collector.review import objections
from collector.review.reviewer import Reviewer
from collector.transcripts.models import Revision, Skip, Transcript

State = Transcript.State
IN_HAND = (State.ASSIGNED, State.RETURNED)
EDIT, CHECK, READ = "edit", "check", "read"


def rejected(campaign: Campaign) -> Q:
    """Match the transcripts of rejected recordings, which are kept but are nobody's work."""
    return Q(recording__in=campaign.recordings.filter(status=Recording.Status.REJECTED))


def current(campaign: Campaign) -> QuerySet[Transcript]:
    """Return the campaign's transcripts, less those of rejected recordings."""
    return campaign.transcripts.exclude(rejected(campaign))


def unclaimed() -> Q:
    """Match the transcripts that no checker has."""
    return Q(checker=None) | Q(claimed_until__lt=timezone.now())


def visible(reviewer: Reviewer) -> QuerySet[Transcript]:
    """Return the transcripts that this person may open."""
    transcripts = reviewer.campaign.transcripts.exclude(recording__speaker__in=reviewer.withheld)
    if reviewer.coordinates:
        return transcripts
    own = Q(transcriber=reviewer.user) | Q(checker=reviewer.user)
    return transcripts.filter(own | Q(state=State.SUBMITTED))


def mode(transcript: Transcript, reviewer: Reviewer) -> str:
    """Return whether this person may EDIT, CHECK or only READ the transcript."""
    if not reviewer.may_work_on(transcript.recording.speaker_id, transcript.recording.language):
        return READ
    own = transcript.transcriber_id == reviewer.user.pk
    if transcript.state in IN_HAND:
        return EDIT if own else READ
    if transcript.state != State.SUBMITTED or own:
        return READ
    if transcript.is_claimed and transcript.checker_id != reviewer.user.pk:
        return READ
    return READ if _written_by(reviewer, transcript.pk).exists() else CHECK


def to_edit(reviewer: Reviewer) -> QuerySet[Transcript]:
    """Return this person's unfinished transcripts, with those that were returned first."""
    own = _workable(reviewer).filter(transcriber=reviewer.user, state__in=IN_HAND)
    return own.order_by("-state", "batch", "place", "pk")


def to_check(reviewer: Reviewer) -> QuerySet[Transcript]:
    """Return the submitted transcripts that this person may check.

    They are offered none that someone else has claimed, or that they have skipped.
    """
    others = _workable(reviewer).exclude(Exists(_written_by(reviewer, OuterRef("pk"))))
    waiting = others.filter(state=State.SUBMITTED).exclude(transcriber=reviewer.user)
    skipped = Skip.objects.filter(user=reviewer.user, lifted=False).values("transcript")
    free = waiting.filter(Q(checker=reviewer.user) | unclaimed()).exclude(pk__in=skipped)
    return free.order_by("batch", "pk")


def _workable(reviewer: Reviewer) -> QuerySet[Transcript]:
    transcripts = current(reviewer.campaign).filter(reviewer.workable("recording__"))
    return transcripts.exclude(objections.exists_for("recording"))


def _written_by(reviewer: Reviewer, transcript: int | OuterRef) -> QuerySet[Revision]:
    """Return the revisions that this person made as a transcriber.

    Whoever once worked on a transcript never checks it, whoever holds it now.
    """
    # The sum keeps SQLite from walking all that this person ever wrote.
    revisions = Revision.objects.alias(by=F("author") + 0).filter(transcript=transcript)
    return revisions.filter(by=reviewer.user.pk, is_check=False)
