import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('campaigns', '0005_imports'),
        ('recordings', '0005_imports'),
    ]

    operations = [
        migrations.CreateModel(
            name='Site',
            fields=[
                ('host', models.CharField(max_length=255, primary_key=True, serialize=False)),
                ('next_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('refusals', models.PositiveSmallIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('licence', models.CharField(max_length=100)),
                ('legal_basis', models.TextField()),
                ('is_owned', models.BooleanField(default=False)),
                ('keeps_video', models.BooleanField(default=False)),
                ('rechecks', models.BooleanField(default=False)),
                ('pause_s', models.FloatField(default=0)),
                ('max_bytes', models.PositiveBigIntegerField()),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='campaigns.campaign')),
            ],
        ),
        migrations.CreateModel(
            name='Wanted',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=64)),
                ('address', models.CharField(max_length=2000)),
                ('part', models.CharField(blank=True, max_length=200)),
                ('depth', models.PositiveSmallIntegerField(default=0)),
                ('domain', models.CharField(max_length=100)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('fetching', 'Fetching'), ('listed', 'Listed'), ('added', 'Added'), ('skipped', 'Skipped'), ('live', 'Live'), ('duplicate', 'Duplicate'), ('failed', 'Failed'), ('removed', 'Removed')], default='waiting', max_length=10)),
                ('cause', models.CharField(blank=True, max_length=500)),
                ('media_id', models.CharField(blank=True, db_index=True, max_length=200)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='campaigns.campaign')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='wanted', to='media.run')),
                ('site', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='wanted', to='media.site')),
                ('source', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='recordings.source')),
            ],
            options={
                'indexes': [models.Index(fields=['site', 'state'], name='media_wante_site_id_5517ea_idx')],
                'constraints': [models.UniqueConstraint(fields=('campaign', 'key'), name='wanted_once')],
            },
        ),
    ]
