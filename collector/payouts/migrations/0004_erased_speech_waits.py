from django.apps.registry import Apps
from django.db import migrations


def doubt_erased_speech(apps: Apps, _editor: object) -> None:
    """Make every claim for erased speech wait for a coordinator, if it is still unpaid."""
    apps.get_model("recordings", "KeptCredit").objects.exclude(erased_ms=0).update(in_doubt=True)
    apps.get_model("campaigns", "Speaker").objects.exclude(kept_ms=0).update(kept_sure_ms=0)


class Migration(migrations.Migration):
    dependencies = [
        ("payouts", "0003_cancellations"),
        ("recordings", "0003_withdrawal"),
        ("campaigns", "0004_withdrawal"),
    ]

    operations = [migrations.RunPython(doubt_erased_speech, migrations.RunPython.noop)]
