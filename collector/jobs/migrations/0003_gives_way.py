from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_heartbeat"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="gives_way",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["state", "lane", "gives_way", "due_at"], name="jobs_job_state_002d1a_idx"
            ),
        ),
    ]
