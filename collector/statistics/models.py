"""Stores the statistics of campaigns that are too large to count on the spot."""

from django.db import models

from collector.campaigns.models import Campaign


class Snapshot(models.Model):
    """A large campaign's tables, as they were last counted."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="+")
    tables = models.JSONField()
    by_language = models.JSONField(default=dict)  # Each code's tables, if there are several.
    counted_at = models.DateTimeField()
