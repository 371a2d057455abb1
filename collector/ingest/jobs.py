"""Registers the jobs for fetching media and dropping re-uploads."""

from collector.checks.jobs import DROP_REUPLOAD
from collector.jobs.lanes import SLOW
from collector.jobs.registry import register

FETCH_MEDIA = register("fetch_media", "collector.ingest.media.fetching.fetch", SLOW)
register(DROP_REUPLOAD, "collector.ingest.media.removal.drop_reupload", SLOW)
