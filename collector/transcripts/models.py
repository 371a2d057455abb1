"""Stores people's transcripts, with their revisions, batches, gold sets and guidelines.

They are kept apart from the machine's drafts, so that no model can overwrite one.
"""

from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from collector.campaigns.models import Campaign
from collector.recordings.models import Recording, public_id

USER = settings.AUTH_USER_MODEL
# For queries on transcripts: how much audio one covers.
AUDIO_MS = Coalesce("spans_ms", "recording__duration_ms")


class Guidelines(models.Model):
    """One version of the guidelines for transcribers. A change is a new row, never an edit."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="guidelines")
    text = models.TextField()
    tags = models.JSONField()  # Without their brackets.
    standard_spelling = models.BooleanField(default=False)  # Whether to write a second line in it.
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
    place = models.PositiveIntegerField(default=0)  # In its batch, which is worked in this order.
    state = models.CharField(max_length=10, choices=State, default=State.ASSIGNED)
    # Null once taken back or skipped, until it is handed out again.
    transcriber = models.ForeignKey(USER, models.PROTECT, null=True, related_name="transcripts")
    checker = models.ForeignKey(USER, models.PROTECT, null=True, related_name="+")
    # When the checker's claim lapses. Null once they have saved, since it then holds for good.
    claimed_until = models.DateTimeField(null=True)
    # [start_ms, end_ms] of the only parts to transcribe, in order. Null for the whole recording.
    spans = models.JSONField(null=True)
    spans_ms = models.PositiveIntegerField(null=True)  # Their total length.
    # The draft that a person's work began from: see drafts.Baseline.
    baseline = models.JSONField(null=True)
    # The baseline's model, for counting. Null until it is submitted, and empty with no draft.
    draft_model = models.CharField(max_length=200, null=True)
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
            models.Index(
                fields=["campaign", "state", "transcriber", "checker", "recording", "spans_ms"]
            ),
            models.Index(
                fields=[
                    "transcriber",
                    "state",
                    "campaign",
                    "batch",
                    "place",
                    "recording",
                    "spans_ms",
                ]
            ),
            models.Index(fields=["batch", "state", "transcriber", "recording", "spans_ms"]),
            models.Index(fields=["campaign", "draft_model", "changed_at", "recording"]),
            models.Index(fields=["campaign", "recording"]),
        ]

    @property
    def label(self) -> str:
        return public_id(self.pk)

    @property
    def audio_ms(self) -> int:
        return self.spans_ms or self.recording.duration_ms or 0

    @property
    def is_claimed(self) -> bool:
        """Whether a checker has it. `access.unclaimed` is the opposite, for queries."""
        lapsed = self.claimed_until is not None and self.claimed_until < timezone.now()
        return self.checker_id is not None and not lapsed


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
    spans_ms = models.PositiveIntegerField(null=True)  # The transcript's, which can grow later.
    # On submitting: the words now there, and how many edits they are from the draft's.
    words = models.PositiveIntegerField(default=0)
    word_edits = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField(default=timezone.now)
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["author", "action"])]


class Skip(models.Model):
    """One person's passing over of a transcript. Until it is lifted, they are not offered it."""

    class Reason(models.TextChoices):
        LANGUAGE = "language", "Another language or dialect"
        UNCLEAR = "unclear", "Too hard to hear"
        NO_SPEECH = "no_speech", "Nobody speaks"
        KNOWN = "known", "I know the speaker"
        OTHER = "other", "Something else"

    transcript = models.ForeignKey(Transcript, models.CASCADE, related_name="skips")
    user = models.ForeignKey(USER, models.PROTECT, related_name="+")
    is_check = models.BooleanField()
    reason = models.CharField(max_length=10, choices=Reason)
    note = models.TextField(blank=True)
    lifted = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)


class Waveform(models.Model):
    """A recording's peaks for the editor: one byte for each 10 ms."""

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    peaks = models.BinaryField()
