from typing import Any

from django.db import migrations, models


def fill(apps: Any, _editor: Any) -> None:
    recordings = apps.get_model("recordings", "Recording").objects
    for language in apps.get_model("campaigns", "Language").objects.all():
        recordings.filter(campaign=language.campaign_id).update(language=language.code)


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0016_no_single_language"),
        ("recordings", "0010_order_of_deep_flags"),
    ]

    operations = [
        migrations.AddField(
            "recording", "language", models.CharField(default="", max_length=12), False
        ),
        migrations.AddField(
            model_name='recording',
            name='is_read',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.RemoveIndex(
            model_name="recording",
            name="recordings__campaig_db37b5_idx",
        ),
        migrations.AddIndex(
            model_name="recording",
            index=models.Index(
                fields=["campaign", "status", "received_at", "credited_ms"],
                name="recordings__campaig_3b505e_idx",
            ),
        ),
        migrations.RunPython(fill),
    ]
