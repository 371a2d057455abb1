"""A change to a transcript, and what it means for releases that are already frozen."""

from django.db import transaction

from collector.releases import withdrawals
from collector.review.reviewer import Reviewer
from collector.transcripts import editing
from collector.transcripts.models import Revision, Transcript


@transaction.atomic
def change_transcript(pk: int, reviewer: Reviewer, change: editing.Change) -> Transcript:
    # A mark that is made and undone in one sitting should not revise a release.
    passes_on = change.action != Revision.Action.EDIT
    if passes_on:
        reviewer.campaign.lock()
    transcript = editing.apply(pk, reviewer, change)
    if passes_on and transcript.personal:
        withdrawals.silence(pk, transcript.personal)
    return transcript
