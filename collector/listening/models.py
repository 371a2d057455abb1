"""Defines a draw: the excerpts of one speaker that a reviewer hears before they are paid."""

from django.conf import settings
from django.db import models

from collector.campaigns.models import Campaign, Speaker


class Draw(models.Model):
    """Excerpts drawn at random from a person's unheard takes, and what became of them."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="draws")
    speaker = models.ForeignKey(Speaker, models.PROTECT, related_name="+")
    takes = models.JSONField()  # The ids of those that it was drawn from, which a pass covers.
    excerpts = models.JSONField()  # [a take's id, [[start_s, end_s], ...]] for each
    drawn_at = models.DateTimeField(auto_now_add=True)

    # So that two reviewers do not hear the same speaker.
    shown_to = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    shown_at = models.DateTimeField(null=True)
    opened = models.BooleanField(default=False)  # Someone asked for all of the takes.
    work = models.PositiveBigIntegerField(null=True)  # The id of what hearing it last earned.
    passed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
