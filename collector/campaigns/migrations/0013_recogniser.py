from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0012_consent_wording")]

    operations = [
        migrations.RenameField("campaign", "whisper_model", "recogniser"),
        migrations.AddField(
            "consentversion", "allows_transcription_server", models.BooleanField(default=False)
        ),
    ]
