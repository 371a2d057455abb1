"""Registers the jobs for counting a large campaign."""

from collector.jobs.lanes import SLOW
from collector.jobs.registry import register

STATISTICS = register("statistics", "collector.statistics.snapshots.count_campaign", SLOW)
