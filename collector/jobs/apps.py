"""Imports each feature's `jobs` module at start-up, so that its kinds of job are registered."""

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class JobsConfig(AppConfig):
    name = "collector.jobs"

    def ready(self) -> None:
        autodiscover_modules("jobs")
