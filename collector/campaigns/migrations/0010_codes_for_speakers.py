from django.db import migrations
from django.db.models import F


def keep_ways_in(apps, schema_editor):
    """Let each guest's tokens and code reach the speakers that they reach now, and no later one."""
    Speaker, Access = apps.get_model("campaigns.Speaker"), apps.get_model("campaigns.Access")
    Code, OldCode = (apps.get_model(app, "RecoveryCode") for app in ("campaigns", "accounts"))
    joined = Speaker.objects.filter(joined_as__is_guest=True)
    Access.objects.bulk_create(
        Access(speaker_id=speaker, user_id=guest)
        for speaker, guest in joined.exclude(user=F("joined_as")).values_list("pk", "joined_as")
    )
    digests = dict(OldCode.objects.values_list("user", "digest"))
    Code.objects.bulk_create(
        Code(speaker_id=speaker, digest=digests[guest])
        for speaker, guest in joined.values_list("pk", "joined_as")
        if guest in digests
    )
    guests = apps.get_model("accounts.User").objects.filter(pk__in=OldCode.objects.values("user"))
    guests.update(on_several_phones=True)


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0009_access")]

    operations = [migrations.RunPython(keep_ways_in)]
