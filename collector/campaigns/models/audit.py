from django.conf import settings
from django.db import models

from collector.campaigns.models.campaign import Campaign
from collector.campaigns.models.speaker import Speaker


class AuditEntry(models.Model):
    """Who did what. Append-only, and speakers appear by pseudonym alone."""

    class Kind(models.TextChoices):
        DECISION = "decision"
        PAYMENT = "payment"
        RULES = "rules"
        CAMPAIGN = "campaign"
        POOL = "pool"
        PEOPLE = "people"

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="audit")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    speaker = models.ForeignKey(Speaker, models.SET_NULL, null=True, related_name="audit")
    kind = models.CharField(max_length=10, choices=Kind)
    summary = models.TextField()
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["campaign", "kind"])]
