from django.conf import settings
from django.db import models
from django.utils import timezone

from collector.checks.deep import models as deep_models  # noqa: F401 - registers them
from collector.recordings.models import Decision, Recording


class StoredFingerprint(models.Model):
    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    data = models.BinaryField()
    # Rises within a campaign, so a search can tell what was added after it began.
    campaign_id = models.BigIntegerField(default=0)
    serial = models.BigIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["campaign_id", "serial"])]


class FingerprintKey(models.Model):
    """The largest table by far, so it is two integers and one index, with no foreign key.

    Rows are removed by key, from the recording's stored fingerprint.
    """

    pk = models.CompositePrimaryKey("key", "recording_id")
    key = models.BigIntegerField()
    recording_id = models.IntegerField()


class Claim(models.Model):
    """A recording that the queue gave to one reviewer, and gives to no other until it expires."""

    recording = models.OneToOneField(Recording, models.CASCADE, related_name="claim")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()


class Pass(models.Model):
    """A reviewer left a recording to the others."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "recording"], name="passed_once")]


class SecondOpinion(models.Model):
    """Another person's verdict, given without seeing the decision. It changes no status."""

    decision = models.OneToOneField(Decision, models.CASCADE, related_name="second_opinion")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    verdict = models.CharField(max_length=10, choices=Decision.Verdict)
    reason = models.CharField(max_length=30, blank=True)
    tags = models.JSONField(default=list)
    made_at = models.DateTimeField(default=timezone.now)
