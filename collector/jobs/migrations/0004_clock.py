from django.db import migrations, models
from django.db.models.functions import Now
from django.utils import timezone


def end_pauses(apps, schema_editor):
    """Let the sweep start the jobs that wait for a later time, which a wrong clock may have set."""
    jobs = apps.get_model("jobs", "Job").objects.exclude(state="done")
    jobs.update(scheduled_at=models.F("due_at"))


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0003_gives_way"),
    ]

    operations = [
        migrations.CreateModel(
            name="ClockReading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="scheduled_at",
            field=models.DateTimeField(db_default=Now(), default=timezone.now),
        ),
        migrations.RunPython(end_pauses, migrations.RunPython.noop),
    ]
