"""Takes an empty database to a backup's migration state, and from there to today's."""

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from collector.core.refusals import Conflict
from collector.operations.backup import folder, tables
from collector.operations.backup.folder import Manifest
from collector.operations.upgrade import pending_migrations

# Starting the server, or looking at a page, fills these.
INCIDENTAL = {
    "auth_permission",
    "django_content_type",
    "django_migrations",
    "django_session",
    "limits_usage",
    "repeats_submission",
}


def applied() -> list[str]:
    """Return the applied migrations, each as "app.name"."""
    loader = MigrationLoader(connection)
    # Those of an app that is no longer installed have no tables in the backup.
    ours = [key for key in loader.applied_migrations if key[0] in loader.migrated_apps]
    return sorted(".".join(key) for key in ours)


def require_known(migrations: list[str], version: str) -> None:
    """Refuse a backup that has migrations which this version lacks."""
    if set(migrations) - {".".join(key) for key in MigrationLoader(None).disk_migrations}:
        raise folder.too_new(version)


def clear(backup: Manifest) -> None:
    """Refuse a database in use. Drop an empty one's tables if its schema is past the backup's."""
    ours = INCIDENTAL | {table.name for table in [*tables.installed(), *backup.tables]}
    present = sorted(ours.intersection(connection.introspection.table_names()))
    for name in present:
        if name not in INCIDENTAL and tables.execute(
            f"SELECT 1 FROM {tables.quoted(name)} LIMIT 1"
        ):
            raise Conflict(
                "not_empty",
                f"This installation is not empty ({name} has rows), so nothing was restored. "
                "Point BATAO_DATA_DIR, and DATABASE_URL if it is set, at new ones.",
            )
    is_ahead = set(applied()) - set(backup.migrations)
    for name in present if is_ahead else ():
        tables.execute(
            connection.SchemaEditorClass.sql_delete_table % {"table": tables.quoted(name)}
        )


def migrate(to: list[str] | None = None) -> None:
    """Apply the pending migrations, or only those that `to` names."""
    executor = MigrationExecutor(connection, _settle_constraints)
    plan = [step for step in pending_migrations(executor) if to is None or str(step[0]) in to]
    executor.migrate(executor.loader.graph.leaf_nodes(), plan)


def _settle_constraints(step: str, *_migration: object) -> None:
    """Run deferred checks before each migration: PostgreSQL alters no table while they wait."""
    if step == "apply_start" and not tables.on_sqlite():
        connection.check_constraints()
