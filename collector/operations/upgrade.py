"""Finds the migrations that a database lacks, and applies them."""

from contextlib import AbstractContextManager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor

from collector.core.postgresql.locks import advisory_lock


def pending_migrations(executor: MigrationExecutor) -> list[tuple[Migration, bool]]:
    """Return Django's plan of the migrations that are not yet applied, in order."""
    return executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate() -> None:
    """Bring the schema up to date. One that is up to date already is not even locked."""
    if pending_migrations(MigrationExecutor(connection)):
        with _migration_lock():
            call_command("migrate", interactive=False, verbosity=0)


def _migration_lock() -> AbstractContextManager[object]:
    """Keep servers that start at once from both migrating."""
    from filelock import FileLock

    if connection.vendor == "sqlite":
        return FileLock(settings.DATA_DIR / "migrating.lock")
    return advisory_lock(connection, "batao migrates")
