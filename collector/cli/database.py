"""Starts Django for the commands that need the database.

Shared by the commands that run beside a live server, and so must not migrate under it.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click
from django.db import DatabaseError, connection

from collector.core.refusals import Refusal
from collector.operations.environment import mistakes
from qc.files.text import UNPRINTABLE

if TYPE_CHECKING:
    from collector.campaigns.models import Campaign


def start_django() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    from collector.operations.logs import log_thread_crash

    if wrong := list(mistakes()):
        raise click.ClickException("\n".join(wrong))
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "collector.settings")
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from error
    threading.excepthook = log_thread_crash


def open_database() -> None:
    """Start Django and bring the schema up to date."""
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor

    start_django()
    try:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            with _alone():
                call_command("migrate", interactive=False, verbosity=0)
    except OperationalError as error:
        message = f"Cannot open the database: {error}\nCheck DATABASE_URL and BATAO_DATA_DIR."
        raise click.ClickException(message) from error


@contextmanager
def _alone() -> Iterator[None]:
    """Servers that start at once must not both migrate."""
    from django.conf import settings
    from django.db import connection
    from filelock import FileLock

    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrating.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('batao migrates'))")
        yield
        cursor.execute("SELECT pg_advisory_unlock(hashtext('batao migrates'))")


def campaign_named(slug: str) -> "Campaign":
    from collector.campaigns.models import Campaign

    if campaign := Campaign.objects.filter(slug=slug).first():
        return campaign
    slugs = ", ".join(Campaign.objects.order_by("slug").values_list("slug", flat=True))
    known = f"The campaigns are: {slugs}." if slugs else "There are no campaigns yet."
    raise click.ClickException(UNPRINTABLE.sub("?", f'There is no campaign "{slug}". {known}'))


@contextmanager
def explained() -> Iterator[None]:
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


def current_database() -> None:
    start_django()
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    if not executor.loader.applied_migrations:
        raise click.ClickException(
            "There is no Batao installation here. Check BATAO_DATA_DIR and DATABASE_URL."
        )
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise click.ClickException(
            "The database is that of an older Batao. Use that version for this, "
            "or start `batao serve` once to upgrade."
        )


def warn(message: str) -> None:
    click.echo(message, err=True)
