"""Defines claims, passes and second opinions.

Their app label and migrations are those of `checks`, since backups record both.
"""

from django.conf import settings
from django.db import models
from django.utils import timezone

from collector.recordings.models import Decision, Recording


class Claim(models.Model):
    """A recording that the queue gave to one reviewer, and gives to no other until it expires."""

    recording = models.OneToOneField(Recording, models.CASCADE, related_name="claim")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        app_label = "checks"


class Pass(models.Model):
    """A recording that a reviewer left to the others."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        app_label = "checks"
        constraints = [models.UniqueConstraint(fields=["user", "recording"], name="passed_once")]


class SecondOpinion(models.Model):
    """Another person's verdict, given without seeing the decision. It changes no status."""

    decision = models.OneToOneField(Decision, models.CASCADE, related_name="second_opinion")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    verdict = models.CharField(max_length=10, choices=Decision.Verdict)
    reason = models.CharField(max_length=30, blank=True)
    tags = models.JSONField(default=list)
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        app_label = "checks"
