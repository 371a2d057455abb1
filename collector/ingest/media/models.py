"""Defines the runs of `batao media add`, the items that they want, and each site's pace."""

from django.db import models
from django.utils import timezone

from collector.campaigns.models import Campaign
from collector.recordings.models import Source


class Run(models.Model):
    """One use of `batao media add`, with the terms that it gives to what it brings in."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="+")
    language = models.CharField(max_length=12)
    licence = models.CharField(max_length=100)
    legal_basis = models.TextField()
    is_owned = models.BooleanField(default=False)
    keeps_video = models.BooleanField(default=False)
    rechecks = models.BooleanField(default=False)  # Looks again at what was skipped.
    pause_s = models.FloatField(default=0)
    max_bytes = models.PositiveBigIntegerField()


class Site(models.Model):
    """One site's pace. In the database, so that all workers share it."""

    host = models.CharField(max_length=255, primary_key=True)
    next_at = models.DateTimeField(default=timezone.now)
    refusals = models.PositiveSmallIntegerField(default=0)  # In a row, with status 429.


class Wanted(models.Model):
    """A video, a local file or a list of videos, and what became of it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        FETCHING = "fetching"  # It has a job.
        LISTED = "listed"
        ADDED = "added"
        SKIPPED = "skipped"
        LIVE = "live"
        DUPLICATE = "duplicate"
        FAILED = "failed"
        REMOVED = "removed"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="+")
    run = models.ForeignKey(Run, models.CASCADE, related_name="wanted")  # The latest to name it.
    key = models.CharField(max_length=64)
    address = models.CharField(max_length=2000)  # Or a local file's name, as the sheet has it.
    part = models.CharField(max_length=200, blank=True)  # Which video, on a page with several.
    site = models.ForeignKey(Site, models.PROTECT, null=True, related_name="wanted")
    depth = models.PositiveSmallIntegerField(default=0)  # Lists between it and the sheet.
    domain = models.CharField(max_length=100)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    cause = models.CharField(max_length=500, blank=True)
    media_id = models.CharField(max_length=200, blank=True, db_index=True)
    source = models.ForeignKey(Source, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="wanted_once")]
        indexes = [models.Index(fields=["site", "state"])]
