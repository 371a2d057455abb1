"""Stores what the Train page announces for a campaign that is too large to divide on the spot."""

from django.db import models

from collector.campaigns.models import Campaign


class Forecast(models.Model):
    """How much a model of each language would learn from and be scored on, as last counted."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="+")
    sizes = models.JSONField()  # By the language's code: see speakers.Sides.sizes.
    stamp = models.TextField()  # What it was counted from.
