"""Add the rhythm index, and queue the search of every take that was checked without it."""

import django.db.models.deletion
from django.db import migrations, models


def drop_rowid(apps, schema_editor):
    """On SQLite, keep each key once, with its frame and code beside it."""
    if schema_editor.connection.vendor == "sqlite":
        schema_editor.execute("DROP TABLE checks_rhythmkey")
        schema_editor.execute(
            "CREATE TABLE checks_rhythmkey (key bigint NOT NULL, recording_id integer NOT NULL, "
            "frame integer NOT NULL, code bigint NOT NULL, PRIMARY KEY (key, recording_id)) "
            "WITHOUT ROWID"
        )


def queue_searches(apps, schema_editor):
    """These give way to the rest of the slow lane, so new takes do not wait behind them."""
    Job = apps.get_model("jobs", "Job")
    takes = apps.get_model("recordings", "Recording").objects.filter(
        source=None, measurement__isnull=False
    )
    subjects, after = takes.order_by("pk").values_list("pk", flat=True), 0
    while batch := list(subjects.filter(pk__gt=after)[:2000]):
        after = batch[-1]
        Job.objects.bulk_create(
            (Job(kind="copy_search", subject=pk, lane="slow", gives_way=True) for pk in batch),
            ignore_conflicts=True,
        )


class Migration(migrations.Migration):
    dependencies = [
        ("checks", "0007_imports"),
        ("jobs", "0004_clock"),
        ("recordings", "0006_erased_hashes"),
    ]

    operations = [
        migrations.CreateModel(
            name="RhythmKey",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "key",
                        "recording_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("key", models.BigIntegerField()),
                ("recording_id", models.IntegerField()),
                ("frame", models.IntegerField()),
                ("code", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="StoredRhythm",
            fields=[
                (
                    "recording",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="recordings.recording",
                    ),
                ),
                ("envelope", models.BinaryField()),
                ("keys", models.BinaryField()),
            ],
        ),
        migrations.RunPython(drop_rowid, migrations.RunPython.noop),
        migrations.RunPython(queue_searches, migrations.RunPython.noop),
    ]
