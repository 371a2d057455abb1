from django.conf import settings
from django.db import models

from collector.campaigns.models.campaign import Campaign


class RuleChange(models.Model):
    """New thresholds, and what they would do or did to the recordings."""

    class State(models.TextChoices):
        PREVIEWING = "previewing"
        PREVIEWED = "previewed"
        APPLYING = "applying"
        APPLIED = "applied"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="rule_changes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    before = models.JSONField()
    changes = models.JSONField()
    state = models.CharField(max_length=10, choices=State, default=State.PREVIEWING)
    effect = models.JSONField(null=True)
