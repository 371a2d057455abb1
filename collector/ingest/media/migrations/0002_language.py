from typing import Any

from django.db import migrations, models


def fill(apps: Any, _editor: Any) -> None:
    runs = apps.get_model("media", "Run").objects
    for language in apps.get_model("campaigns", "Language").objects.all():
        runs.filter(campaign=language.campaign_id).update(language=language.code)


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0016_no_single_language"), ("media", "0001_initial")]

    operations = [
        migrations.AddField("run", "language", models.CharField(default="", max_length=12), False),
        migrations.RunPython(fill),
    ]
