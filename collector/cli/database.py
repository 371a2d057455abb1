"""Starts Django for the commands that need the database."""

import os


def start_django() -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "collector.settings")
    django.setup()


def open_database() -> None:
    """Start Django and bring the schema up to date."""
    from django.core.management import call_command

    start_django()
    call_command("migrate", interactive=False, verbosity=0)
