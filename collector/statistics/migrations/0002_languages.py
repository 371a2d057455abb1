from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('statistics', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='snapshot',
            name='by_language',
            field=models.JSONField(default=dict),
        ),
    ]
