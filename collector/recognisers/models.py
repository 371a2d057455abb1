"""Stores a campaign's trained recognisers, what each learnt from, and how recognisers fare."""

from django.db import models

from collector.campaigns.models import Campaign
from collector.recordings.models import Recording

PREFIX = "trained-"


class TrainedModel(models.Model):
    """One run of training, and the recogniser that it makes."""

    class State(models.TextChoices):
        TRAINING = "training"
        READY = "ready"
        FAILED = "failed"
        DELETED = "deleted"  # The row stays, so that no two models' drafts share a name.

    class Stage(models.TextChoices):
        WAITING = "waiting", "Getting ready"
        ENCODING = "encoding", "Encoding the audio"
        LEARNING = "learning", "Learning"
        SCORING = "scoring", "Scoring on held-out speakers"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="trained_models")
    number = models.PositiveIntegerField()
    language = models.CharField(max_length=12)
    base = models.CharField(max_length=200, default="")  # The Whisper that it builds on.
    is_full = models.BooleanField(default=False)  # All of Whisper is tuned, not a head on it.
    started_at = models.DateTimeField(auto_now_add=True)
    state = models.CharField(max_length=10, choices=State, default=State.TRAINING)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.WAITING)
    percent = models.PositiveSmallIntegerField(default=0)  # Of the stage.
    error = models.TextField(blank=True)
    # Totals of what it learnt from, which outlast the examples that are erased.
    learnt = models.JSONField(default=dict)
    scores = models.JSONField(null=True)  # On held-out speakers, if any had text.
    sha256 = models.CharField(max_length=64, blank=True)
    size = models.BigIntegerField(null=True)
    recalled_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "number"], name="one_model_a_number")
        ]

    @property
    def name(self) -> str:
        return f"{PREFIX}{self.number}"

    @property
    def folder(self) -> str:
        return f"recognisers/{self.pk}"

    @property
    def stored_name(self) -> str:
        return f"{self.folder}/model.tar"

    @property
    def work_folder(self) -> str:
        """Where features and a checkpoint are stored while it trains."""
        return f"{self.folder}/work"

    @property
    def checkpoint_name(self) -> str:
        return f"{self.work_folder}/checkpoint"

    @property
    def is_downloadable(self) -> bool:
        return self.state == self.State.READY and self.recalled_at is None


class Example(models.Model):
    """A recording that a model learnt from."""

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="examples")
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="training_examples")
    spans = models.JSONField(default=list)  # [start_s, end_s]
    texts = models.JSONField(default=list)  # One for each span, kept only while it trains.

    @property
    def features_name(self) -> str:
        return f"{TrainedModel(pk=self.model_id).work_folder}/features-{self.recording_id}"


class TrackRecord(models.Model):
    """How a recogniser's latest drafts in one language turned out."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="track_records")
    recogniser = models.CharField(max_length=200)
    language = models.CharField(max_length=12)
    latest = models.JSONField(default=list)  # [who spoke, the draft's fault or ""], oldest first.
    is_stopped = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "recogniser", "language"], name="one_track_record_each"
            )
        ]

    @property
    def language_name(self) -> str:
        return self.campaign.name_of_language(self.language)

    @property
    def failures(self) -> int:
        return sum(bool(fault) for _who, fault in self.latest)
