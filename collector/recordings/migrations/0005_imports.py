import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0005_imports'),
        ('recordings', '0004_flag_raised_at'),
    ]

    operations = [
        migrations.CreateModel(
            name='Origin',
            fields=[
                ('recording', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='recordings.recording')),
                ('key', models.CharField(max_length=500)),
                ('domain', models.CharField(blank=True, max_length=100)),
                ('captions', models.CharField(blank=True, choices=[('manual', 'Manual'), ('automatic', 'Automatic')], max_length=10)),
                ('words', models.JSONField(default=list)),
                ('has_text', models.BooleanField(default=False)),
                ('has_turns', models.BooleanField(default=False)),
                ('has_video', models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField(
            model_name='source',
            name='address',
            field=models.URLField(blank=True, max_length=2000),
        ),
        migrations.AddField(
            model_name='source',
            name='channel',
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name='source',
            name='is_owned',
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name='source',
            name='key',
            field=models.CharField(max_length=200, null=True),
        ),
        migrations.AddField(
            model_name='source',
            name='media_id',
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name='source',
            name='removed_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddConstraint(
            model_name='source',
            constraint=models.UniqueConstraint(fields=('campaign', 'key'), name='one_source'),
        ),
    ]
