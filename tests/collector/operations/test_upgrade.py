from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from collector.operations.upgrade import pending_migrations


def test_a_migration_is_pending_until_it_is_applied(db):
    executor = MigrationExecutor(connection)
    assert pending_migrations(executor) == []
    [(app, name)] = executor.loader.graph.leaf_nodes("jobs")
    MigrationRecorder(connection).record_unapplied(app, name)
    [(migration, _backwards)] = pending_migrations(MigrationExecutor(connection))
    assert (migration.app_label, migration.name) == (app, name)
