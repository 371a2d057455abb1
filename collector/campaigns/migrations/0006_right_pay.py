import django.db.models.deletion
from django.db import migrations, models


def link(to: str) -> models.ForeignKey:  # type: ignore[type-arg]
    return models.ForeignKey(to, django.db.models.deletion.PROTECT, null=True, related_name="+")


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0005_imports")]

    # Campaigns and consents that exist keep the first default; new ones get the second.
    operations = [
        migrations.AddField(
            "campaign", "listen_percent", models.PositiveSmallIntegerField(default=0)
        ),
        migrations.AlterField(
            "campaign", "listen_percent", models.PositiveSmallIntegerField(default=100)
        ),
        migrations.AddField(
            "consentversion", "allows_erased_hashes", models.BooleanField(default=False)
        ),
        migrations.AlterField(
            "consentversion", "allows_erased_hashes", models.BooleanField(default=True)
        ),
        migrations.AddField("speaker", "merged_with", link("campaigns.speaker")),
        migrations.AddField("speaker", "own_terms", link("campaigns.terms")),
        migrations.AddField(
            "speaker", "team_is_borrowed", models.BooleanField(default=False, db_default=False)
        ),
    ]
