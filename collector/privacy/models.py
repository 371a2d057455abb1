"""Stores whose uploads are on their way into storage."""

from django.db import models
from django.utils import timezone

from collector.campaigns.models import Speaker


class Upload(models.Model):
    """One try at storing an original, from before its first byte until its recording commits.

    A row with no speaker is a claim instead: the file is being erased.
    """

    name = models.CharField(max_length=120, db_index=True)
    speaker = models.ForeignKey(Speaker, models.CASCADE, null=True, related_name="+")
    began_at = models.DateTimeField(default=timezone.now)
    is_void = models.BooleanField(default=False)  # Its file may be gone, so it must not commit.
