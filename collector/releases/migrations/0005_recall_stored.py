"""Queue the recalls that earlier versions did not make."""

from django.db import migrations, models

RECALLING = ["personal", "objectionable"]


def queue_recalls(apps, schema_editor):
    # Which revision lost a recording was not kept, so all before the present one may hold it.
    for release in apps.get_model("corpus", "Release").objects.all():
        release.withdrawn.update(revision=release.revision)
    marked = apps.get_model("transcripts", "Transcript").objects.filter(personal__isnull=False)
    objected = apps.get_model("recordings", "Decision").objects.filter(
        models.Q(reason__in=RECALLING) | models.Q(second_opinion__reason__in=RECALLING)
    )
    Job = apps.get_model("jobs", "Job")
    for campaign in {
        *marked.values_list("campaign", flat=True),
        *objected.values_list("recording__campaign", flat=True),
    }:
        Job.objects.get_or_create(kind="recall_stored", subject=campaign, lane="slow")


class Migration(migrations.Migration):
    dependencies = [
        ("checks", "0009_release_silent_takes"),
        ("corpus", "0004_recalls"),
        ("jobs", "0004_clock"),
        ("transcripts", "0001_initial"),
    ]

    operations = [migrations.RunPython(queue_recalls, migrations.RunPython.noop)]
