from typing import Any

from django.db import migrations


def fill(apps: Any, _editor: Any) -> None:
    for campaign in apps.get_model("campaigns", "Campaign").objects.order_by("pk"):
        campaign.languages.create(code=campaign.language, name=campaign.language_name)
        campaign.speakers.update(language=campaign.language)


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0014_languages")]

    operations = [migrations.RunPython(fill)]
