import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0003_audio_and_videos"),
        ("recordings", "0009_flag_after_decision"),
    ]

    operations = [
        migrations.AddField(
            model_name="withdrawn",
            name="spans",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="withdrawn",
            name="revision",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="withdrawn",
            name="recording",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="recalls",
                to="recordings.recording",
            ),
        ),
    ]
