"""Starts Django for the commands that need the database."""

import os
import zoneinfo
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from collector import installation
from collector.jobs import lanes
from stimuli.text import UNPRINTABLE

if TYPE_CHECKING:
    from collector.campaigns.models import Campaign


def start_django() -> None:
    import django

    _check_environment()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "collector.settings")
    django.setup()


def open_database() -> None:
    """Start Django and bring the schema up to date."""
    from django.core.management import call_command
    from django.db import OperationalError

    start_django()
    try:
        call_command("migrate", interactive=False, verbosity=0)
    except OperationalError as error:
        message = f"Cannot open the database: {error}\nCheck DATABASE_URL and BATAO_DATA_DIR."
        raise click.ClickException(message) from error


def campaign_named(slug: str) -> "Campaign":
    from collector.campaigns.models import Campaign

    if campaign := Campaign.objects.filter(slug=slug).first():
        return campaign
    slugs = ", ".join(Campaign.objects.order_by("slug").values_list("slug", flat=True))
    known = f"The campaigns are: {slugs}." if slugs else "There are no campaigns yet."
    raise click.ClickException(UNPRINTABLE.sub("?", f'There is no campaign "{slug}". {known}'))


def _check_environment() -> None:
    try:
        installation.secret_key(installation.data_dir())
    except OSError as error:
        message = f"Cannot write the data folder ({error}). Set BATAO_DATA_DIR to another."
        raise click.ClickException(message) from error
    zone = os.environ.get("BATAO_TIME_ZONE")
    if zone and zone not in zoneinfo.available_timezones():
        raise click.ClickException(f"BATAO_TIME_ZONE must be like Asia/Kolkata, not {zone}.")
    try:
        lanes.chosen(), lanes.limits(), lanes.lease_seconds()
    except ValueError as error:
        raise click.ClickException(str(error)) from error
    url = urlsplit(os.environ.get("BATAO_URL") or "http://localhost")
    if url.scheme not in ("http", "https") or not url.hostname or url.path.strip("/"):
        raise click.ClickException(
            "BATAO_URL must be like https://speech.example.org, with no path."
        )
