from django.conf import settings
from django.db import models

from collector.campaigns.models.campaign import Campaign, Role


class Invitation(models.Model):
    """A link that gives one person one role, once."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="invitations")
    kind = models.CharField(max_length=12, choices=Role.Kind)
    name = models.CharField(max_length=120)
    email = models.EmailField(blank=True)
    phone = models.CharField(max_length=40, blank=True)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    accepted_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
