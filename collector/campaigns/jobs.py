"""Registers the job that imports an upload into a pool, and names the one that follows closing."""

from collector.jobs.lanes import SLOW
from collector.jobs.registry import register

POOL_IMPORT = register("pool_import", "collector.campaigns.pool_uploads.run_import", SLOW)
# Closing a campaign queues this; `privacy` registers the handler.
FORGET_ERASED_TAKES = "forget_erased_takes"
