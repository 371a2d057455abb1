from django.apps import AppConfig


class ReleasesConfig(AppConfig):
    name = "collector.releases"
    label = "corpus"  # Table names and backups record it.
