from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Random


def fill(apps: Any, _editor: Any) -> None:
    for campaign in apps.get_model("campaigns", "Campaign").objects.order_by("pk"):
        campaign.languages.create(code=campaign.language, name=campaign.language_name)
        campaign.speakers.update(language=campaign.language)
        for quota in campaign.listed_quotas:
            key, value = quota["key"], quota["value"]
            cell = {"gender": value} if key == "gender" else {"answers": {key: value}}
            campaign.quotas.create(speakers=quota["speakers"], **cell)
        campaign.former_questions = former_questions(campaign)
        campaign.save(update_fields=["former_questions"])
    own = apps.get_model("stimuli", "Stimulus").objects.filter(pk=OuterRef("stimulus"))
    apps.get_model("campaigns", "PoolEntry").objects.update(
        kind=Subquery(own.values("kind")), digest=Subquery(own.values("digest")), lot=Random()
    )


def former_questions(campaign: Any) -> list[dict[str, Any]]:
    """Find the questions that were removed, from the answers that outlived them."""
    joined = campaign.speakers.filter(imported_as=None)
    given = {key for answers in joined.values_list("answers", flat=True) for key in answers}
    asked = {question["key"] for question in campaign.questions}
    return [
        {"key": key, "label": key.replace("_", " "), "required": False, "choices": []}
        for key in sorted(given - asked)
    ]


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0014_field_campaigns")]

    operations = [migrations.RunPython(fill)]
