from django.core.management import call_command
from django.db import migrations, models


def create_counters(apps, schema_editor):
    call_command("createcachetable", "sign_in_counters", database=schema_editor.connection.alias)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_recovery_codes")]

    operations = [
        migrations.AddField(
            model_name="user", name="sign_outs", field=models.PositiveIntegerField(default=0)
        ),
        migrations.RunPython(create_counters, migrations.RunPython.noop),
    ]
