import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0013_recogniser")]

    operations = [
        migrations.CreateModel(
            "Language",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        "campaigns.campaign",
                        django.db.models.deletion.CASCADE,
                        related_name="languages",
                    ),
                ),
                ("code", models.CharField(max_length=12)),
                ("name", models.CharField(max_length=60)),
                ("eligibility_question", models.CharField(blank=True, max_length=300)),
                ("instructions", models.TextField(blank=True)),
                ("spoken", models.CharField(blank=True, max_length=60)),
                ("recogniser", models.CharField(blank=True, max_length=200)),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "code"), name="language_once")
                ],
            },
        ),
        migrations.AddField("role", "languages", models.JSONField(default=list)),
        migrations.AddField("invitation", "languages", models.JSONField(default=list)),
        migrations.AddField(
            "speaker", "language", models.CharField(default="", max_length=12), False
        ),
    ]
