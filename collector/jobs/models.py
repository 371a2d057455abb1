"""Stores jobs, the heartbeats of the workers that run them, and readings of the clock."""

from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from collector.jobs import lanes


class Job(models.Model):
    """Work to do. It commits with its cause, so it cannot be lost between the two."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    LANES = lanes.NAMES

    kind = models.CharField(max_length=30)
    subject = models.BigIntegerField()
    version = models.PositiveIntegerField(default=1)
    lane = models.CharField(max_length=10, default=lanes.FAST)
    gives_way = models.BooleanField(default=False, db_default=False)  # To the rest of its lane.
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    # While waiting, when it may start; while running, when the lease ends; once set aside, when
    # it gets another try.
    due_at = models.DateTimeField(default=timezone.now)
    # What the clock read when `due_at` was set. If that is in the future, the clock has gone back.
    scheduled_at = models.DateTimeField(default=timezone.now, db_default=Now())
    lease = models.UUIDField(null=True)
    worker = models.CharField(max_length=100, blank=True)
    sent_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["kind", "subject", "version"], name="one_job_each")
        ]
        indexes = [
            models.Index(fields=["state", "lane", "due_at"]),
            models.Index(fields=["state", "lane", "gives_way", "due_at"]),
        ]


class Heartbeat(models.Model):
    """When a worker process was last known to be alive."""

    worker = models.CharField(max_length=100, primary_key=True)
    lane = models.CharField(max_length=10)
    seen_at = models.DateTimeField()


class ClockReading(models.Model):
    """What the clock read on one of the last days on which a job asked."""

    at = models.DateTimeField()
