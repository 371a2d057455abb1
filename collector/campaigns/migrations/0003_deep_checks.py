from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0002_rule_change'),
    ]

    operations = [
        migrations.AddField(
            model_name='campaign',
            name='checks_off',
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name='campaign',
            name='voice_model',
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name='campaign',
            name='whisper_model',
            field=models.CharField(blank=True, max_length=200),
        ),
    ]
