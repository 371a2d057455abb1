"""On SQLite, keep each key once: an ordinary table holds it in the table and in its index."""

from django.db import migrations


def drop_rowid(apps, schema_editor):
    if schema_editor.connection.vendor == "sqlite":
        schema_editor.execute("DROP TABLE checks_fingerprintkey")
        schema_editor.execute(
            "CREATE TABLE checks_fingerprintkey (key bigint NOT NULL, "
            "recording_id integer NOT NULL, PRIMARY KEY (key, recording_id)) WITHOUT ROWID"
        )


class Migration(migrations.Migration):
    dependencies = [("checks", "0002_initial")]
    operations = [migrations.RunPython(drop_rowid, migrations.RunPython.noop)]
