from django.db import models

from collector.campaigns.models.campaign import Campaign
from stimuli.models import Stimulus


class PoolEntry(models.Model):
    """A stimulus in one campaign's pool, with the counts that keep coverage even."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="pool")
    stimulus = models.ForeignKey(Stimulus, models.PROTECT, related_name="entries")
    retired = models.BooleanField(default=False)
    offered = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    reported = models.PositiveIntegerField(default=0)
    recorded = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "stimulus"], name="once_in_a_pool")
        ]


class PoolImport(models.Model):
    """Pictures or questions that a coordinator uploaded, on their way into the pool."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=255)
    source = models.CharField(max_length=100)  # These two name files in storage.
    captions = models.CharField(max_length=100, blank=True)
    sample = models.PositiveIntegerField(null=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    outcome = models.TextField(blank=True)  # Empty until it has ended.
    problems = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
