"""Note which decision came last before each stored flag that a release wants reviewed."""

from django.db import migrations
from django.db.models import Exists, OuterRef, Subquery


def note_earlier_decisions(apps, schema_editor):
    earlier = apps.get_model("recordings", "Decision").objects.filter(
        recording=OuterRef("recording"), made_at__lt=OuterRef("raised_at")
    )
    flags = apps.get_model("recordings", "Flag").objects.filter(
        Exists(earlier), name__in=["wrong_language", "second_voice"], holds=False
    )
    flags.update(after_decision=Subquery(earlier.order_by("-pk").values("pk")[:1]))


class Migration(migrations.Migration):
    dependencies = [("recordings", "0009_flag_after_decision")]

    operations = [migrations.RunPython(note_earlier_decisions, migrations.RunPython.noop)]
