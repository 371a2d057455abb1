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
