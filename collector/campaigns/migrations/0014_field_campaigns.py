from decimal import Decimal

import django.db.models.deletion
from django.db import migrations, models

import collector.campaigns.models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0013_recogniser"), ("stimuli", "0002_sentences")]

    operations = [
        migrations.CreateModel(
            "Language",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        "campaigns.campaign",
                        django.db.models.deletion.CASCADE,
                        related_name="languages",
                    ),
                ),
                ("code", models.CharField(max_length=12)),
                ("name", models.CharField(max_length=60)),
                ("eligibility_question", models.CharField(blank=True, max_length=300)),
                ("instructions", models.TextField(blank=True)),
                ("spoken", models.CharField(blank=True, max_length=60)),
                ("recogniser", models.CharField(blank=True, max_length=200)),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "code"), name="language_once")
                ],
            },
        ),
        migrations.AddField("role", "languages", models.JSONField(default=list)),
        migrations.AddField("invitation", "languages", models.JSONField(default=list)),
        migrations.AddField(
            "speaker", "language", models.CharField(default="", max_length=12), False
        ),
        migrations.AddField(
            model_name='terms',
            name='reading_s',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='consentversion',
            name='unchanged_in',
            field=models.JSONField(default=list),
        ),
        migrations.CreateModel(
            name='ConsentText',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(max_length=12)),
                ('text', models.TextField(blank=True)),
                ('spoken', models.CharField(blank=True, max_length=60)),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='texts', to='campaigns.consentversion')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('version', 'language'), name='one_text_a_language')],
            },
        ),
        migrations.AddField(
            model_name='campaign',
            name='decision_pay',
            field=models.DecimalField(decimal_places=2, default=Decimal('0'), max_digits=14),
        ),
        migrations.AddField(
            model_name='campaign',
            name='transcribed_minute_pay',
            field=models.DecimalField(decimal_places=2, default=Decimal('0'), max_digits=14),
        ),
        migrations.RenameField("campaign", "quotas", "listed_quotas"),
        migrations.AddField("campaign", "former_questions", models.JSONField(blank=True, default=list)),
        migrations.CreateModel(
            name="Quota",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("answers", models.JSONField(default=dict)),
                ("gender", models.CharField(blank=True, max_length=12)),
                ("language", models.CharField(blank=True, max_length=12)),
                ("min_age", models.PositiveSmallIntegerField(default=0)),
                ("max_age", models.PositiveSmallIntegerField(default=120)),
                ("speakers", models.PositiveIntegerField(null=True)),
                ("hours", models.FloatField(null=True)),
                ("campaign", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="quotas", to="campaigns.campaign")),
            ],
        ),
        migrations.AddField(
            model_name='campaign',
            name='mix',
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name='poolentry',
            name='audio',
            field=models.CharField(blank=True, max_length=60),
        ),
        migrations.AddField(
            model_name='poolentry',
            name='audio_files',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='poolentry',
            name='digest',
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name='poolentry',
            name='imported',
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name='poolentry',
            name='kind',
            field=models.CharField(choices=[('picture', 'Picture'), ('question', 'Question'), ('sentence', 'Sentence')], default='', max_length=10),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name='poolentry',
            name='language',
            field=models.CharField(blank=True, max_length=12),
        ),
        migrations.AddField(
            model_name='poolentry',
            name='lot',
            field=models.FloatField(default=collector.campaigns.models.draw_place),
        ),
        migrations.AddField(
            model_name='poolentry',
            name='replaced_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='replaced', to='campaigns.poolentry'),
        ),
        migrations.AddField(
            model_name='poolimport',
            name='options',
            field=models.JSONField(default=dict),
        ),
        migrations.CreateModel(
            name='Audience',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('groups', models.JSONField()),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='audiences', to='campaigns.campaign')),
            ],
        ),
        migrations.AddField(
            model_name='poolentry',
            name='audience',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='entries', to='campaigns.audience'),
        ),
        migrations.AddIndex(
            model_name='poolentry',
            index=models.Index(fields=['campaign', 'kind', 'offered', 'lot', 'retired', 'language', 'audience'], name='next_offers'),
        ),
        migrations.AddIndex(
            model_name='poolentry',
            index=models.Index(fields=['campaign', 'digest'], name='same_content'),
        ),
    ]
