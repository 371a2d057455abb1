"""Queue the crediting of takes that are held for their silence alone."""

from django.db import migrations


def queue_releases(apps, schema_editor):
    Job = apps.get_model("jobs", "Job")
    held = apps.get_model("recordings", "Flag").objects.filter(name="mostly_silent", holds=True)
    for campaign in set(held.values_list("recording__campaign", flat=True)):
        Job.objects.get_or_create(kind="release_silent_takes", subject=campaign, lane="slow")


class Migration(migrations.Migration):
    dependencies = [("checks", "0008_rhythm_index")]

    operations = [migrations.RunPython(queue_releases, migrations.RunPython.noop)]
