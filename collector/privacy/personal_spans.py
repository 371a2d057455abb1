"""Saves a change to a transcript, and silences its personal spans in frozen releases."""

from django.db import transaction

from collector.releases import recalls
from collector.review.reviewer import Reviewer
from collector.transcripts import editing
from collector.transcripts.models import Revision, Transcript


@transaction.atomic
def change_transcript(pk: int, reviewer: Reviewer, change: editing.Change) -> Transcript:
    """Apply the change. Unless it is only an edit, pass its personal spans on to releases."""
    # A mark that is made and undone in one sitting should not revise a release.
    reaches_releases = change.action != Revision.Action.EDIT
    if reaches_releases:
        reviewer.campaign.lock()
    transcript = editing.apply(pk, reviewer, change)
    if reaches_releases and transcript.personal:
        recalls.silence(pk, transcript.personal)
    return transcript
