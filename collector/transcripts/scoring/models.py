"""Stores the systems that a campaign compares, their texts, and their scores."""

from django.db import models

from collector.campaigns.models import Campaign
from collector.recordings.models import Recording
from collector.transcripts.models import GoldSet, Transcript
from qc.scoring.normalisation import DEFAULT

SCORE_KEY = ("system", "normaliser", "transcript", "start_ms", "end_ms")


class Against(models.TextChoices):
    """The texts that can be a reference. The last two are kinds of draft."""

    VERIFIED = "verified", "Verified transcripts"
    IMPORTED = "imported", "Imported text"
    CAPTIONS = "captions", "Captions"


class Scoped(models.Model):
    """A row that concerns only some of a campaign's clips."""

    against = models.CharField(max_length=10, choices=Against, default=Against.VERIFIED)
    split = models.CharField(max_length=5, blank=True, default="")
    gold_set = models.ForeignKey(GoldSet, models.CASCADE, null=True)
    language = models.CharField(max_length=12, blank=True, db_default="")

    class Meta:
        abstract = True


class System(Scoped):
    """A source of text to score: the drafts, an uploaded file, or a model on some clips."""

    class Kind(models.TextChoices):
        DRAFT = "draft"  # What each transcript began from.
        FILE = "file"
        MODEL = "model"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=320)
    kind = models.CharField(max_length=10, choices=Kind)
    model = models.CharField(max_length=200, blank=True)
    # Rises whenever its texts are complete. At 0 it is not scored yet.
    version = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["campaign", "name"], name="one_system")]


class Output(models.Model):
    """One system's text for one recording, or for a part of it."""

    BARRED = "barred"  # The fault where the recording's consent does not allow the recogniser.

    system = models.ForeignKey(System, models.CASCADE, related_name="outputs")
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="system_outputs")
    start_ms = models.PositiveBigIntegerField(default=0)
    end_ms = models.PositiveBigIntegerField(default=0)  # 0 for the whole.
    text = models.TextField()
    is_excerpt = models.BooleanField(default=False)  # See outputs.Stretch.
    # Of a model: see model_runs.Heard.
    fault = models.CharField(max_length=20, blank=True, default="")
    took_s = models.FloatField(null=True)

    class Meta:
        indexes = [models.Index(fields=["system", "recording"])]


class Score(models.Model):
    """One system's errors against one version of a transcript, or of a part of it."""

    system = models.ForeignKey(System, models.CASCADE, related_name="scores")
    transcript = models.ForeignKey(Transcript, models.CASCADE, related_name="scores")
    start_ms = models.PositiveIntegerField(default=0)
    end_ms = models.PositiveIntegerField(default=0)  # 0 for the whole.
    normaliser = models.CharField(max_length=20, default=DEFAULT)
    version = models.PositiveIntegerField()
    counts = models.JSONField(null=True)  # edits.Counts. Null where there was no draft.
    turns = models.JSONField(null=True)  # The draft's diarization.TurnErrors.

    class Meta:
        constraints = [models.UniqueConstraint(fields=SCORE_KEY, name="one_score")]


class Report(Scoped):
    """The figures for one choice of clips and systems. It holds nobody's words."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="score_reports")
    normaliser = models.CharField(max_length=20, default=DEFAULT)
    choice = models.CharField(max_length=500)  # "the fields above:each system's pk"
    stamp = models.TextField(blank=True)  # What it was counted from.
    figures = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "choice"], name="one_report")]
