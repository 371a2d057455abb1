"""Stores the recognisers that a campaign has trained, and what each learnt from."""

from django.db import models

from collector.campaigns.models import Campaign
from collector.recordings.models import Recording

PREFIX = "trained-"


class TrainedModel(models.Model):
    """One run of training, and the recogniser that it makes."""

    class State(models.TextChoices):
        TRAINING = "training"
        READY = "ready"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="trained_models")
    number = models.PositiveIntegerField()
    language = models.CharField(max_length=12)
    state = models.CharField(max_length=10, choices=State, default=State.TRAINING)

    @property
    def name(self) -> str:
        return f"{PREFIX}{self.number}"


class Example(models.Model):
    """A recording that a model learnt from."""

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="examples")
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="training_examples")
