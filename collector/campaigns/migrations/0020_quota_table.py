import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0019_staff_rates")]

    operations = [
        migrations.RenameField("campaign", "quotas", "listed_quotas"),
        migrations.AddField("campaign", "former_questions", models.JSONField(blank=True, default=list)),
        migrations.CreateModel(
            name="Quota",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("answers", models.JSONField(default=dict)),
                ("gender", models.CharField(blank=True, max_length=12)),
                ("language", models.CharField(blank=True, max_length=12)),
                ("min_age", models.PositiveSmallIntegerField(default=0)),
                ("max_age", models.PositiveSmallIntegerField(default=120)),
                ("speakers", models.PositiveIntegerField(null=True)),
                ("hours", models.FloatField(null=True)),
                ("campaign", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="quotas", to="campaigns.campaign")),
            ],
        ),
    ]
