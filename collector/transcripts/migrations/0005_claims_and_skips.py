import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.models.fields.json import KT


def name_draft_models(apps, schema_editor):
    """Count the work that was already submitted under the model that it began from."""
    submissions = apps.get_model("transcripts", "Revision").objects.filter(action="submit")
    transcripts = apps.get_model("transcripts", "Transcript").objects
    transcripts.filter(pk__in=submissions.values("transcript")).update(
        draft_model=KT("baseline__model")
    )


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0013_recogniser'),
        ('recordings', '0010_order_of_deep_flags'),
        ('transcripts', '0004_gold_clips'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Skip',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('is_check', models.BooleanField()),
                ('reason', models.CharField(choices=[('language', 'Another language or dialect'), ('unclear', 'Too hard to hear'), ('no_speech', 'Nobody speaks'), ('known', 'I know the speaker'), ('other', 'Something else')], max_length=10)),
                ('note', models.TextField(blank=True)),
                ('lifted', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.RemoveIndex(
            model_name='transcript',
            name='transcripts_campaig_0b3256_idx',
        ),
        migrations.RemoveIndex(
            model_name='transcript',
            name='transcripts_transcr_61530c_idx',
        ),
        migrations.AddField(
            model_name='revision',
            name='spans_ms',
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name='transcript',
            name='claimed_until',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='transcript',
            name='draft_model',
            field=models.CharField(max_length=200, null=True),
        ),
        migrations.AddField(
            model_name='transcript',
            name='place',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='transcript',
            name='spans_ms',
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddIndex(
            model_name='transcript',
            index=models.Index(fields=['campaign', 'state', 'transcriber', 'checker', 'recording', 'spans_ms'], name='transcripts_campaig_321f62_idx'),
        ),
        migrations.AddIndex(
            model_name='transcript',
            index=models.Index(fields=['transcriber', 'state', 'campaign', 'batch', 'place', 'recording', 'spans_ms'], name='transcripts_transcr_214e30_idx'),
        ),
        migrations.AddIndex(
            model_name='transcript',
            index=models.Index(fields=['batch', 'state', 'transcriber', 'recording', 'spans_ms'], name='transcripts_batch_i_e41451_idx'),
        ),
        migrations.AddIndex(
            model_name='transcript',
            index=models.Index(fields=['campaign', 'draft_model', 'changed_at', 'recording'], name='transcripts_campaig_31bcc1_idx'),
        ),
        migrations.AddField(
            model_name='skip',
            name='transcript',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='skips', to='transcripts.transcript'),
        ),
        migrations.AddField(
            model_name='skip',
            name='user',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.RunPython(name_draft_models, migrations.RunPython.noop),
    ]
