"""Starts Django and opens the database, for the commands that need them.

Importing this module does not load Django, so a command's --help stays quick.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from collector.cli.terminal import printable
from collector.core import environment
from collector.core.refusals import Refusal
from collector.jobs import lanes

if TYPE_CHECKING:
    from collector.campaigns.models import Campaign


def settings_mistakes() -> list[str]:
    """Return a sentence for each mistake in the environment's variables."""
    return [*environment.mistakes(), *lanes.mistakes()]


def start_django() -> None:
    """Check the environment, then set up Django. The database is not touched."""
    import django
    from django.core.exceptions import ImproperlyConfigured

    from collector.operations.logs import log_thread_crash

    if wrong := settings_mistakes():
        raise click.ClickException("\n".join(wrong))
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "collector.settings")
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from error
    threading.excepthook = log_thread_crash


def open_database() -> None:
    """Start Django and bring the schema up to date."""
    start_django()
    from django.db import OperationalError

    from collector.operations import upgrade

    try:
        upgrade.migrate()
    except OperationalError as error:
        message = f"Cannot open the database: {error}\nCheck DATABASE_URL and BATAO_DATA_DIR."
        raise click.ClickException(message) from error


def require_current_database() -> None:
    """Start Django, and refuse a database that is empty or older than this version.

    For the commands that run beside a live server, and so must not migrate under it.
    """
    start_django()
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from collector.operations.upgrade import pending_migrations

    executor = MigrationExecutor(connection)
    if not executor.loader.applied_migrations:
        raise click.ClickException(
            "There is no Batao installation here. Check BATAO_DATA_DIR and DATABASE_URL."
        )
    if pending_migrations(executor):
        raise click.ClickException(
            "The database is that of an older Batao. Use that version for this, "
            "or start `batao serve` once to upgrade."
        )


def campaign_named(slug: str) -> "Campaign":
    """Return the campaign with this slug, or stop with a list of those that there are."""
    from collector.campaigns.models import Campaign

    if campaign := Campaign.objects.filter(slug=slug).first():
        return campaign
    slugs = ", ".join(Campaign.objects.order_by("slug").values_list("slug", flat=True))
    known = f"The campaigns are: {slugs}." if slugs else "There are no campaigns yet."
    raise click.ClickException(printable(f'There is no campaign "{slug}". {known}'))


@contextmanager
def explain_errors() -> Iterator[None]:
    """Turn a refusal, or a failure of the database or the files, into a one-line error."""
    from django.db import DatabaseError

    try:
        yield
    except Refusal as refusal:
        raise click.ClickException(str(refusal)) from refusal
    except DatabaseError as error:
        raise click.ClickException(f"The database failed: {error}") from error
    except BrokenPipeError:
        raise
    except OSError as error:
        raise click.ClickException(f"Cannot read or write files: {error}") from error
