from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('corpus', '0002_unheard'),
    ]

    operations = [
        migrations.AddField(
            model_name='archive',
            name='audio',
            field=models.CharField(choices=[('owned', 'Only audio that the lab owns'), ('none', 'No audio: ids and annotations'), ('all', "All audio: we may share others' media")], db_default='owned', default='owned', max_length=5),
        ),
        migrations.AddField(
            model_name='archive',
            name='audio_note',
            field=models.TextField(blank=True, db_default=''),
        ),
        migrations.AddField(
            model_name='withdrawn',
            name='media_id',
            field=models.CharField(blank=True, db_default='', max_length=200),
        ),
    ]
