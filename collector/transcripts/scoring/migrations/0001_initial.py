import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('campaigns', '0004_withdrawal'),
        ('recordings', '0004_flag_raised_at'),
        ('transcripts', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='System',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=260)),
                ('kind', models.CharField(choices=[('draft', 'Draft'), ('file', 'File'), ('whisper', 'Whisper')], max_length=10)),
                ('model', models.CharField(blank=True, max_length=200)),
                ('version', models.PositiveIntegerField(default=0)),
                ('error', models.TextField(blank=True)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='systems', to='campaigns.campaign')),
                ('gold_set', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='transcripts.goldset')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Score',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField()),
                ('counts', models.JSONField(null=True)),
                ('turns', models.JSONField(null=True)),
                ('transcript', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='scores', to='transcripts.transcript')),
                ('system', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='scores', to='scoring.system')),
            ],
        ),
        migrations.CreateModel(
            name='Output',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('recording', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='system_outputs', to='recordings.recording')),
                ('system', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='outputs', to='scoring.system')),
            ],
        ),
        migrations.CreateModel(
            name='Report',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('choice', models.CharField(max_length=500)),
                ('stamp', models.TextField(blank=True)),
                ('figures', models.JSONField(null=True)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='score_reports', to='campaigns.campaign')),
                ('gold_set', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='transcripts.goldset')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('campaign', 'choice'), name='one_report')],
            },
        ),
        migrations.AddConstraint(
            model_name='system',
            constraint=models.UniqueConstraint(fields=('campaign', 'name'), name='one_system'),
        ),
        migrations.AddConstraint(
            model_name='score',
            constraint=models.UniqueConstraint(fields=('system', 'transcript'), name='one_score'),
        ),
        migrations.AddConstraint(
            model_name='output',
            constraint=models.UniqueConstraint(fields=('system', 'recording'), name='one_output'),
        ),
    ]
