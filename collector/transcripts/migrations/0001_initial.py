import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('campaigns', '0004_withdrawal'),
        ('recordings', '0004_flag_raised_at'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Waveform',
            fields=[
                ('recording', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='recordings.recording')),
                ('peaks', models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name='Batch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='transcript_batches', to='campaigns.campaign')),
            ],
        ),
        migrations.CreateModel(
            name='GoldSet',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField()),
                ('seed', models.PositiveIntegerField()),
                ('size', models.PositiveIntegerField()),
                ('by', models.JSONField()),
                ('minimum', models.PositiveIntegerField()),
                ('per_speaker', models.PositiveIntegerField(null=True)),
                ('strata', models.JSONField(default=list)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='gold_sets', to='campaigns.campaign')),
            ],
        ),
        migrations.CreateModel(
            name='GoldClip',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('recording', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='gold_clips', to='recordings.recording')),
                ('gold_set', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='clips', to='transcripts.goldset')),
            ],
        ),
        migrations.CreateModel(
            name='Guidelines',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('tags', models.JSONField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='guidelines', to='campaigns.campaign')),
            ],
        ),
        migrations.CreateModel(
            name='Transcript',
            fields=[
                ('recording', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='recordings.recording')),
                ('state', models.CharField(choices=[('assigned', 'Assigned'), ('submitted', 'Submitted'), ('returned', 'Returned'), ('verified', 'Verified')], default='assigned', max_length=10)),
                ('baseline', models.JSONField(null=True)),
                ('document', models.JSONField(null=True)),
                ('personal', models.JSONField(null=True)),
                ('version', models.PositiveIntegerField(default=0)),
                ('last_change', models.UUIDField(null=True)),
                ('changed_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='transcripts', to='transcripts.batch')),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='transcripts', to='campaigns.campaign')),
                ('checker', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('transcriber', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='transcripts', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('action', models.CharField(choices=[('edit', 'Edit'), ('submit', 'Submit'), ('approve', 'Approve'), ('correct', 'Correct'), ('return', 'Return')], max_length=10)),
                ('document', models.JSONField()),
                ('note', models.TextField(blank=True)),
                ('is_check', models.BooleanField()),
                ('active_ms', models.PositiveBigIntegerField(default=0)),
                ('words', models.PositiveIntegerField(default=0)),
                ('word_edits', models.PositiveIntegerField(default=0)),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('saved_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('transcript', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='revisions', to='transcripts.transcript')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.AddConstraint(
            model_name='goldset',
            constraint=models.UniqueConstraint(fields=('campaign', 'name'), name='one_gold_set'),
        ),
        migrations.AddConstraint(
            model_name='goldclip',
            constraint=models.UniqueConstraint(fields=('gold_set', 'recording'), name='gold_once'),
        ),
        migrations.AddIndex(
            model_name='transcript',
            index=models.Index(fields=['campaign', 'state', 'transcriber', 'checker', 'recording'], name='transcripts_campaig_0b3256_idx'),
        ),
        migrations.AddIndex(
            model_name='transcript',
            index=models.Index(fields=['transcriber', 'state', 'campaign', 'batch', 'recording'], name='transcripts_transcr_61530c_idx'),
        ),
        migrations.AddIndex(
            model_name='transcript',
            index=models.Index(fields=['campaign', 'recording'], name='transcripts_campaig_abfdbf_idx'),
        ),
        migrations.AddIndex(
            model_name='revision',
            index=models.Index(fields=['author', 'action'], name='transcripts_author__005b48_idx'),
        ),
    ]
