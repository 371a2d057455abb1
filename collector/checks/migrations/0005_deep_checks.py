import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0003_deep_checks'),
        ('checks', '0004_review'),
        ('recordings', '0002_review'),
    ]

    operations = [
        migrations.CreateModel(
            name='Draft',
            fields=[
                ('recording', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='recordings.recording')),
                ('model', models.CharField(max_length=200)),
                ('text', models.TextField()),
                ('pieces', models.JSONField()),
                ('language', models.CharField(blank=True, max_length=12)),
                ('caption_overlap', models.FloatField(null=True)),
                ('frequent_overlap', models.FloatField(null=True)),
                ('relevance', models.FloatField(null=True)),
                ('matched', models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name='Embedding',
            fields=[
                ('recording', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='recordings.recording')),
                ('model', models.CharField(max_length=200)),
                ('vector', models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name='Estimate',
            fields=[
                ('recording', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='recordings.recording')),
                ('quality', models.FloatField(null=True)),
                ('quality_model', models.CharField(blank=True, max_length=200)),
                ('gender', models.CharField(blank=True, max_length=6)),
                ('gender_model', models.CharField(blank=True, max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name='VoicePrint',
            fields=[
                ('speaker', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='campaigns.speaker')),
                ('model', models.CharField(max_length=200)),
                ('vector', models.BinaryField()),
                ('seconds', models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name='Turn',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('model', models.CharField(max_length=200)),
                ('start_s', models.FloatField()),
                ('end_s', models.FloatField()),
                ('label', models.CharField(max_length=20)),
                ('recording', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='turns', to='recordings.recording')),
            ],
            options={
                'ordering': ['start_s'],
            },
        ),
        migrations.CreateModel(
            name='SpeakerChecks',
            fields=[
                ('speaker', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='checks', serialize=False, to='campaigns.speaker')),
                ('stage', models.CharField(choices=[('checking', 'Checking'), ('matching', 'Matching'), ('done', 'Done')], default='checking', max_length=8)),
                ('updated_at', models.DateTimeField(auto_now=True)),
                ('waived', models.BooleanField(default=False)),
                ('allowed_ms', models.PositiveIntegerField(default=0)),
                ('heard_female', models.PositiveIntegerField(default=0)),
                ('heard_male', models.PositiveIntegerField(default=0)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='speaker_checks', to='campaigns.campaign')),
            ],
            options={
                'indexes': [models.Index(fields=['campaign', 'stage'], name='checks_spea_campaig_257f66_idx')],
            },
        ),
        migrations.CreateModel(
            name='VoiceMatch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('score', models.FloatField()),
                ('model', models.CharField(max_length=200)),
                ('state', models.CharField(choices=[('open', 'Open'), ('dismissed', 'Dismissed'), ('refused', 'Refused')], default='open', max_length=9)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='voice_matches', to='campaigns.campaign')),
                ('first', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='campaigns.speaker')),
                ('second', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='campaigns.speaker')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('first', 'second'), name='matched_once')],
            },
        ),
    ]
