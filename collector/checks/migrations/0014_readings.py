from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('checks', '0013_least_certain'),
        ('recordings', '0011_language'),
    ]

    operations = [
        migrations.AddField(
            model_name='draft',
            name='agreement',
            field=models.FloatField(null=True),
        ),
        migrations.AddIndex(
            model_name='draft',
            index=models.Index(condition=models.Q(('agreement__isnull', False)), fields=['model', 'recording'], name='drafts_of_sentences'),
        ),
    ]
