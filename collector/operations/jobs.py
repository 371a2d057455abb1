"""Registers the daily job that drops partial files."""

from collector.jobs.lanes import SLOW
from collector.jobs.registry import register

register(
    "drop_drafts",
    "collector.operations.partial_files.drop_daily",
    SLOW,
    daily_for="campaigns.Campaign",
)
