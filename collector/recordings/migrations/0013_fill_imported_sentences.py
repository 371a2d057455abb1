from typing import Any

from django.db import migrations

from stimuli.lists import MAX_LENGTH
from stimuli.texts import sentence_key


def fill(apps: Any, _editor: Any) -> None:
    origins = apps.get_model("recordings", "Origin").objects
    texts = origins.filter(has_text=True).order_by("pk").values_list("pk", "recording__draft__text")
    after = 0
    while page := list(texts.filter(pk__gt=after)[:1000]):
        for after, text in page:
            if 0 < len(text or "") <= MAX_LENGTH:
                origins.filter(pk=after).update(sentence_key=sentence_key(text))


class Migration(migrations.Migration):
    dependencies = [("recordings", "0012_imported_sentences"), ("checks", "0014_readings")]

    operations = [migrations.RunPython(fill)]
