"""Made-up work on transcripts, at every stage, for the sample campaign."""

import uuid

from django.db.models import Q

from accounts.models import User
from collector.campaigns.models import Campaign, Role
from collector.checks.review.reviewer import Reviewer
from collector.transcripts import batches, editing
from collector.transcripts.models import GoldSet, Transcript
from collector.workflows import gold_sets
from collector.workflows.transcribing import change_transcript

TEXT = "made-up sample text that nobody transcribed"
STAGES = [("submit", "approve"), ("submit", "approve"), ("submit", "return"), ("submit",), ()]


def add_transcripts(campaign: Campaign) -> None:
    """Its reviewers have no address and no password, so nobody can sign in as one."""
    people = [User.objects.create_user(None, name=f"Sample reviewer {letter}") for letter in "AB"]
    for person in people:
        campaign.roles.create(user=person, kind=Role.Kind.REVIEWER)
    plan = GoldSet(campaign=campaign, name="sample", seed=1, size=10, by=["gender"], minimum=2)
    gold = Q(gold_clips__gold_set=gold_sets.draw(plan, None))
    batches.hand_out(campaign, None, people, len(STAGES), batches.RECORDINGS, gold)
    for writer, checker in (people, people[::-1]):
        for transcript, actions in zip(writer.transcripts.order_by("pk"), STAGES, strict=False):
            for person, action in zip((writer, checker), actions, strict=False):
                _pass_on(transcript, Reviewer(campaign, person), action)


def _pass_on(transcript: Transcript, reviewer: Reviewer, action: str) -> None:
    transcript.refresh_from_db()
    editing.begin(transcript)
    document = transcript.document or {}
    for segment in document["segments"]:
        segment.update(text=TEXT, reviewed=True)
    note = "A made-up note: keep the fillers." if action == "return" else ""
    work_ms = 90_000 if action == "submit" else 30_000
    change = editing.Change(uuid.uuid4(), transcript.version, document, action, note, work_ms)
    change_transcript(transcript.pk, reviewer, change)
