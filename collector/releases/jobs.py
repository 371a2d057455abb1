"""Registers the jobs for building and erasing archives."""

from collector.jobs.lanes import SLOW
from collector.jobs.registry import register

BUILD_ARCHIVE = register("build_archive", "collector.releases.building.build_archive", SLOW)
ERASE_ARCHIVE = register("erase_archive", "collector.releases.building.erase_archive", SLOW)
