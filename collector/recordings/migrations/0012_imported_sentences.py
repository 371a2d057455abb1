from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('recordings', '0011_language'),
    ]

    operations = [
        migrations.AddField(
            model_name='origin',
            name='sentence_key',
            field=models.CharField(blank=True, db_default='', db_index=True, max_length=32),
        ),
    ]
