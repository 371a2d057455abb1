"""Registers the daily job that erases what is left over in storage."""

from collector.jobs.lanes import SLOW
from collector.jobs.registry import register

register(
    "drop_drafts",
    "collector.operations.leftovers.sweep_daily",
    SLOW,
    daily_for="campaigns.Campaign",
)
