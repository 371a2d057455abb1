"""Registers the job that imports an upload into a pool."""

from collector.jobs.lanes import SLOW
from collector.jobs.registry import register

POOL_IMPORT = register("pool_import", "collector.campaigns.pool.run_import", SLOW)
