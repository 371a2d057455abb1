"""Queue the removal of stored drafts that are in the wrong script, or loops."""

from django.db import migrations


def queue_screening(apps, schema_editor):
    Job = apps.get_model("jobs", "Job")
    drafts = apps.get_model("checks", "Draft").objects.filter(kind="machine draft")
    for campaign in drafts.values_list("recording__campaign", flat=True).order_by().distinct():
        Job.objects.get_or_create(kind="screen_drafts", subject=campaign, lane="slow")


class Migration(migrations.Migration):
    dependencies = [("checks", "0011_supplied_drafts"), ("jobs", "0004_clock")]

    operations = [migrations.RunPython(queue_screening, migrations.RunPython.noop)]
