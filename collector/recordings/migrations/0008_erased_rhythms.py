import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0008_heard"),
        ("recordings", "0007_heard"),
    ]

    operations = [
        migrations.CreateModel(
            name="UnhashedRhythm",
            fields=[
                (
                    "take",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="recordings.erasedtake",
                    ),
                ),
                ("uuid", models.UUIDField(unique=True)),
                ("speech", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="erasedtake",
            name="kind",
            field=models.CharField(
                choices=[("fingerprint", "Fingerprint"), ("rhythm", "Rhythm")],
                default="fingerprint",
                max_length=11,
            ),
        ),
        migrations.AddField(
            model_name="erasedtake",
            name="spares_up_to",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="erasedtake",
            index=models.Index(fields=["campaign", "kind"], name="recordings__campaig_ac16ce_idx"),
        ),
    ]
