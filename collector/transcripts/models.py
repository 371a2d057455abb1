"""Stores people's transcripts, with their revisions, batches, gold sets and guidelines.

They are kept apart from the machine's drafts, so that no model can overwrite one.
"""

from django.conf import settings
from django.db import models
from django.utils import timezone

from collector.campaigns.models import Campaign
from collector.recordings.models import Recording

USER = settings.AUTH_USER_MODEL


class Guidelines(models.Model):
    """One version of the guidelines for transcribers. A change is a new row, never an edit."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="guidelines")
    text = models.TextField()
    tags = models.JSONField()  # Without their brackets.
    author = models.ForeignKey(USER, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


class GoldSet(models.Model):
    """A sample of recordings for scoring, whose speakers are kept out of train."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="gold_sets")
    name = models.SlugField(max_length=50)
    seed = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    by = models.JSONField()  # The questions whose answers make the strata.
    minimum = models.PositiveIntegerField()
    per_speaker = models.PositiveIntegerField(null=True)  # Null asks the draw to choose.
    clip_s = models.PositiveIntegerField(null=True)  # Null draws whole recordings.
    strata = models.JSONField(default=list)  # [[group, eligible, drawn]], as it was drawn.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "name"], name="one_gold_set")]

    def __str__(self) -> str:
        return self.name


class GoldClip(models.Model):
    """A recording in a gold set, or one part of it."""

    gold_set = models.ForeignKey(GoldSet, models.CASCADE, related_name="clips")
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="gold_clips")
    # Both null for the whole recording.
    start_ms = models.PositiveIntegerField(null=True)
    end_ms = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["gold_set", "recording"],
                condition=models.Q(start_ms=None),
                name="gold_once",
            ),
            models.UniqueConstraint(
                fields=["gold_set", "recording", "start_ms"], name="gold_clip_once"
            ),
        ]


class Batch(models.Model):
    """Recordings that were handed to one person together."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="transcript_batches")
    name = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Transcript(models.Model):
    """A recording's text, as one person writes it and a second checks it."""

    class State(models.TextChoices):
        ASSIGNED = "assigned"
        SUBMITTED = "submitted"
        RETURNED = "returned"
        VERIFIED = "verified"

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="transcripts")
    batch = models.ForeignKey(Batch, models.PROTECT, related_name="transcripts")
    state = models.CharField(max_length=10, choices=State, default=State.ASSIGNED)
    # Null once taken back, until it is handed out again.
    transcriber = models.ForeignKey(USER, models.PROTECT, null=True, related_name="transcripts")
    checker = models.ForeignKey(USER, models.PROTECT, null=True, related_name="+")
    # [start_ms, end_ms] of the only parts to transcribe, in order. Null for the whole recording.
    spans = models.JSONField(null=True)
    # What the machine had made when a person first opened it: see drafts.Baseline.
    baseline = models.JSONField(null=True)
    # The recording's draft before and after marks that can still be undone.
    draft_to_restore = models.JSONField(null=True)
    document = models.JSONField(null=True)  # See documents.Document.
    # [start_s, end_s] of the document's personal segments. Null if none, for queries.
    personal = models.JSONField(null=True)
    version = models.PositiveIntegerField(default=0)
    last_change = models.UUIDField(null=True)  # The client's name for it, so that a retry is safe.
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            # Wide, so that counting never reads a row, which holds two documents.
            models.Index(fields=["campaign", "state", "transcriber", "checker", "recording"]),
            models.Index(fields=["transcriber", "state", "campaign", "batch", "recording"]),
            models.Index(fields=["campaign", "recording"]),
        ]

    @property
    def label(self) -> str:
        return f"T{self.pk:06d}"


class Revision(models.Model):
    """A document as one person left it. Saves in one short sitting share a revision."""

    class Action(models.TextChoices):
        EDIT = "edit"
        SUBMIT = "submit"
        APPROVE = "approve"
        CORRECT = "correct"  # Approved, with the checker's changes.
        RETURN = "return"

    transcript = models.ForeignKey(Transcript, models.CASCADE, related_name="revisions")
    author = models.ForeignKey(USER, models.PROTECT, related_name="+")
    action = models.CharField(max_length=10, choices=Action)
    document = models.JSONField()
    note = models.TextField(blank=True)
    is_check = models.BooleanField()  # Made as the second person.
    active_ms = models.PositiveBigIntegerField(default=0)
    # On submitting: the words now there, and how many edits they are from the draft's.
    words = models.PositiveIntegerField(default=0)
    word_edits = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField(default=timezone.now)
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["author", "action"])]


class Waveform(models.Model):
    """A recording's peaks for the editor: one byte for each 10 ms."""

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    peaks = models.BinaryField()
