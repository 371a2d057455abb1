"""Shared by the commands that run beside a live server, and so must not migrate under it."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from django.db import DatabaseError, connection

from collector.cli.database import start_django
from collector.refusals import Refusal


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
