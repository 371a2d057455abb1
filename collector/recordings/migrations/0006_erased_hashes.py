from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0006_right_pay"),
        ("recordings", "0005_imports"),
    ]

    operations = [
        migrations.CreateModel(
            name="ErasedTake",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey("campaigns.campaign", models.PROTECT, related_name="+"),
                ),
                (
                    "speaker",
                    models.ForeignKey("campaigns.speaker", models.PROTECT, related_name="+"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ErasedHash",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "value",
                        "take_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("value", models.BigIntegerField()),
                (
                    "take",
                    models.ForeignKey(
                        "recordings.erasedtake", models.CASCADE, related_name="hashes"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="recording",
            index=models.Index(
                fields=["campaign", "status", "id"], name="recordings__campaig_6604bb_idx"
            ),
        ),
    ]
