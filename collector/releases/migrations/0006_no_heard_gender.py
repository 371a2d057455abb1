"""Take a model's opinion of gender out of stored releases, and rebuild the archives that had it."""

from django.db import migrations
from django.db.models import Q

FLAG, TABLE = "gender_mismatch", "### Gender, said and heard"


def remove_heard_gender(apps, schema_editor):
    for release in apps.get_model("corpus", "Release").objects.all():
        left_out = [row for row in release.left_out if row[0] != f"flagged {FLAG}"]
        in_datasheet = Q(datasheet__contains=TABLE) | Q(datasheet__contains=f"flagged {FLAG}")
        carried = [
            unflag_items(release),
            left_out != release.left_out,
            TABLE in release.statistics,
            release.archives.filter(in_datasheet).exists(),
        ]
        if any(carried):
            release.left_out, release.statistics = left_out, ""
            supersede_archives(release, apps.get_model("jobs", "Job"))
            release.save()


def unflag_items(release):
    flags = release.items.values_list("pk", "content__flags")
    flagged = [pk for pk, names in flags.iterator() if FLAG in (names or ())]
    for pk in flagged:
        item = release.items.get(pk=pk)
        item.content["flags"].remove(FLAG)
        item.save(update_fields=["content"])
    return bool(flagged)


def supersede_archives(release, Job):
    """Stop the downloads now, and queue each stored archive to be erased and built again."""
    stale = list(release.archives.filter(state__in=["building", "ready"]))
    release.revision += bool(stale) and release.state == "final"
    release.archives.filter(state="waiting").update(revision=release.revision)
    for archive in stale:
        archive.state, archive.datasheet = "superseded", ""
        archive.save()
        if archive.is_stored:
            shape = {field: getattr(archive, field) for field in ("layout", "form", "audio")}
            successor = release.archives.create(revision=release.revision, **shape)
            Job.objects.get_or_create(kind="erase_archive", subject=archive.pk, lane="slow")
            Job.objects.get_or_create(kind="build_archive", subject=successor.pk, lane="slow")


class Migration(migrations.Migration):
    dependencies = [("corpus", "0005_recall_stored"), ("jobs", "0004_clock")]

    operations = [migrations.RunPython(remove_heard_gender, migrations.RunPython.noop)]
