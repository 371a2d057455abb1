"""The database answers, is new enough, keeps what it commits, and has this version's schema."""

from collections.abc import Iterator

from django.db import NotSupportedError, connection
from django.db.migrations.executor import MigrationExecutor

from collector.operations.doctor.findings import Finding, fault, first_line, ok


def check() -> Iterator[Finding]:
    try:
        connection.ensure_connection()
    except NotSupportedError as error:
        yield fault(f"{first_line(error)}.", "Upgrade the database server.")
        return
    if connection.vendor == "postgresql":
        yield from _check_postgresql()
    else:
        yield ok(f"SQLite {'.'.join(map(str, connection.get_database_version()))}.")
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, executor.loader.applied_migrations
    apps = executor.loader.migrated_apps
    if behind := executor.migration_plan(graph.leaf_nodes()):
        yield fault(f"Migrations not applied: {len(behind)}.", "Start `batao serve`.")
    elif any(key not in graph.nodes for key in applied if key[0] in apps):
        yield fault("A newer Batao has migrated this database.", "Upgrade Batao on this machine.")
    else:
        yield ok("The schema is up to date.")


def _check_postgresql() -> Iterator[Finding]:
    names = ["server_version", "server_encoding", "fsync", "synchronous_commit"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT name, setting FROM pg_settings WHERE name = ANY(%s)", [names])
        setting = dict(cursor.fetchall())
    yield ok(f"PostgreSQL {setting['server_version'].split()[0]}.")
    if setting["server_encoding"] != "UTF8":
        yield fault("The encoding is not UTF8.", "Create the database with `createdb -E UTF8`.")
    for name in ("fsync", "synchronous_commit"):
        if setting[name] == "off":
            yield fault(
                f"{name} is off, so a crash can lose acknowledged takes.",
                f"Set {name} = on in postgresql.conf.",
            )
