"""Which transcripts one person may see, change and check."""

from django.db.models import Q, QuerySet

from collector.checks.review.reviewer import Reviewer
from collector.transcripts.models import Transcript

State = Transcript.State
IN_HAND = (State.ASSIGNED, State.RETURNED)
EDIT, CHECK, READ = "edit", "check", "read"


def visible(reviewer: Reviewer) -> QuerySet[Transcript]:
    transcripts = reviewer.campaign.transcripts.exclude(recording__speaker__in=reviewer.unheard)
    if reviewer.coordinates:
        return transcripts
    own = Q(transcriber=reviewer.user) | Q(checker=reviewer.user)
    return transcripts.filter(own | Q(state=State.SUBMITTED))


def mode(transcript: Transcript, reviewer: Reviewer) -> str:
    own = transcript.transcriber_id == reviewer.user.pk
    if transcript.state in IN_HAND:
        return EDIT if own else READ
    return CHECK if transcript.state == State.SUBMITTED and not own else READ


def to_edit(reviewer: Reviewer) -> QuerySet[Transcript]:
    """Those that came back go first."""
    own = visible(reviewer).filter(transcriber=reviewer.user, state__in=IN_HAND)
    return own.order_by("-state", "batch", "pk")


def to_check(reviewer: Reviewer) -> QuerySet[Transcript]:
    """Once someone has begun to check one, it is offered to nobody else."""
    waiting = visible(reviewer).filter(state=State.SUBMITTED).exclude(transcriber=reviewer.user)
    return waiting.filter(Q(checker=None) | Q(checker=reviewer.user)).order_by("batch", "pk")
