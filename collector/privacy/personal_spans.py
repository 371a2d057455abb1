"""Saves a change to a transcript, and gives effect to its personal marks.

A mark hides its words from reviewers as soon as it is saved. What cannot be undone waits until the
transcript is passed on, or its marks have stood for a sitting: then releases are recalled, and the
words erased.
"""

from django.db import transaction

from collector.campaigns.models import Campaign
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.privacy.jobs import APPLY_MARKS
from collector.releases import recalls
from collector.review.reviewer import Reviewer
from collector.transcripts import editing, personal_words
from collector.transcripts.models import Revision, Transcript


@transaction.atomic
def change_transcript(pk: int, reviewer: Reviewer, change: editing.Change) -> Transcript:
    """Apply the change, and its personal marks now or, for a mere edit, after a sitting."""
    is_edit = change.action == Revision.Action.EDIT
    # So that no check stores a draft that it masked by the marks as they were.
    if not is_edit or _may_mark(change):
        reviewer.campaign.lock()
    before = Transcript.objects.filter(pk=pk).values_list("personal", flat=True).first()
    transcript = editing.apply(pk, reviewer, change)
    if not (before or transcript.personal):
        return transcript
    if not is_edit or transcript.personal != before:
        Job.objects.filter(kind=APPLY_MARKS, subject=pk, state=Job.State.WAITING).delete()
    if transcript.personal and not is_edit:
        _apply_marks(pk)
        return transcript
    personal_words.hide(transcript)
    if transcript.personal:
        queue.enqueue_next(APPLY_MARKS, pk, delay_s=editing.SITTING.total_seconds())
    return transcript


def apply_standing_marks(lease: Lease) -> None:
    """Run the job that applies the marks of a transcript that was left unfinished."""
    with transaction.atomic():
        if campaign := Campaign.objects.filter(transcripts=lease.job.subject).first():
            campaign.lock()
            _apply_marks(lease.job.subject)
        lease.finish()


def recall_stored(lease: Lease) -> None:
    """Run the job that applies the marks and objections that an earlier version stored."""
    campaign = Campaign.objects.get(pk=lease.job.subject)
    with transaction.atomic():
        campaign.lock()
        recalls.remove_objected(campaign, campaign.recordings.values("pk"))
    for pk in list(
        campaign.transcripts.filter(personal__isnull=False).values_list("pk", flat=True)
    ):
        lease.extend()
        with transaction.atomic():
            campaign.lock()
            recalls.list_silenced(pk)
            _apply_marks(pk)
    lease.finish()


def _apply_marks(pk: int) -> None:
    """Recall the releases, and then erase the words, which the recall needs to find them."""
    for transcript in Transcript.objects.select_for_update().filter(pk=pk, personal__isnull=False):
        recalls.silence(transcript)
        personal_words.erase(transcript)


def _may_mark(change: editing.Change) -> bool:
    """Return whether a document, which is not validated yet, has a personal segment."""
    try:
        return any(segment["personal"] for segment in change.document["segments"])
    except (KeyError, TypeError):
        return False
