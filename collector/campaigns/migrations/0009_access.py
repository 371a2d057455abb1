from django.conf import settings
from django.db import migrations, models


def id_field():
    return models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_several_phones"), ("campaigns", "0008_heard")]

    operations = [
        migrations.CreateModel(
            name="Access",
            fields=[
                ("id", id_field()),
                ("sends_only", models.BooleanField(default=False)),
                (
                    "speaker",
                    models.ForeignKey("campaigns.speaker", models.CASCADE, related_name="access"),
                ),
                (
                    "user",
                    models.ForeignKey(
                        settings.AUTH_USER_MODEL, models.CASCADE, related_name="access"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("user", "speaker"), name="access_once")
                ]
            },
        ),
        migrations.CreateModel(
            name="RecoveryCode",
            fields=[
                ("id", id_field()),
                ("digest", models.CharField(db_index=True, max_length=64)),
                (
                    "speaker",
                    models.OneToOneField(
                        "campaigns.speaker", models.CASCADE, related_name="recovery_code"
                    ),
                ),
            ],
        ),
    ]
