"""Stores the systems that a campaign compares, their texts, and their scores."""

from django.db import models

from collector.campaigns.models import Campaign
from collector.recordings.models import Recording
from collector.transcripts.models import GoldSet, Transcript


class System(models.Model):
    """A source of text to score: the drafts, an uploaded file, or a Whisper model."""

    class Kind(models.TextChoices):
        DRAFT = "draft"  # What each transcript began from.
        FILE = "file"
        WHISPER = "whisper"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=260)
    kind = models.CharField(max_length=10, choices=Kind)
    model = models.CharField(max_length=200, blank=True)
    gold_set = models.ForeignKey(GoldSet, models.CASCADE, null=True)  # Whisper runs only on it.
    # Rises whenever its texts are complete. At 0 it is not scored yet.
    version = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["campaign", "name"], name="one_system")]


class Output(models.Model):
    """One system's text for one recording."""

    system = models.ForeignKey(System, models.CASCADE, related_name="outputs")
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="system_outputs")
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "recording"], name="one_output")]


class Score(models.Model):
    """One system's errors against one version of a transcript."""

    system = models.ForeignKey(System, models.CASCADE, related_name="scores")
    transcript = models.ForeignKey(Transcript, models.CASCADE, related_name="scores")
    version = models.PositiveIntegerField()
    counts = models.JSONField(null=True)  # edits.Counts. Null where there was no draft.
    turns = models.JSONField(null=True)  # The draft's diarization.TurnErrors.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "transcript"], name="one_score")]


class Report(models.Model):
    """The figures for one choice of clips and systems. It holds nobody's words."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="score_reports")
    gold_set = models.ForeignKey(GoldSet, models.CASCADE, null=True)
    choice = models.CharField(max_length=500)  # "gold set's pk:each system's pk"
    stamp = models.TextField(blank=True)  # What it was counted from.
    figures = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "choice"], name="one_report")]
