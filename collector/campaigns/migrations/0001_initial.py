import collector.campaigns.models
import django.db.models.deletion
import uuid
from decimal import Decimal
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('stimuli', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Campaign',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(unique=True)),
                ('name', models.CharField(max_length=120)),
                ('language', models.CharField(default='en', max_length=12)),
                ('language_name', models.CharField(default='English', max_length=60)),
                ('state', models.CharField(choices=[('draft', 'Draft'), ('open', 'Open'), ('paused', 'Paused'), ('closed', 'Closed')], default='draft', max_length=10)),
                ('invite_only', models.BooleanField(default=False)),
                ('eligibility_question', models.CharField(blank=True, max_length=300)),
                ('instructions', models.TextField(blank=True)),
                ('spoken', models.CharField(blank=True, max_length=60)),
                ('currency', models.CharField(default='INR', max_length=3)),
                ('questions', models.JSONField(blank=True, default=list)),
                ('minimum_age', models.PositiveSmallIntegerField(default=18)),
                ('target_hours', models.PositiveIntegerField(default=0)),
                ('budget', models.DecimalField(decimal_places=2, default=Decimal('0'), max_digits=14)),
                ('quotas', models.JSONField(blank=True, default=list)),
                ('spot_check_percent', models.PositiveSmallIntegerField(default=2)),
                ('second_review_percent', models.PositiveSmallIntegerField(default=10)),
                ('rule_values', models.JSONField(blank=True, default=dict)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name='ConsentVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('spoken', models.CharField(blank=True, max_length=60)),
                ('contact', models.CharField(blank=True, max_length=200)),
                ('ethics_reference', models.CharField(blank=True, max_length=200)),
                ('retention_months', models.PositiveSmallIntegerField(default=60)),
                ('release_licence', models.CharField(blank=True, max_length=100)),
                ('allows_voice_comparison', models.BooleanField(default=False)),
                ('allows_gender_check', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='consent_versions', to='campaigns.campaign')),
            ],
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('coordinator', 'Coordinator'), ('reviewer', 'Reviewer'), ('volunteer', 'Volunteer')], max_length=12)),
                ('name', models.CharField(max_length=120)),
                ('email', models.EmailField(blank=True, max_length=254)),
                ('phone', models.CharField(blank=True, max_length=40)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('expires_at', models.DateTimeField()),
                ('accepted_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='campaigns.campaign')),
                ('invited_by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='PoolEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('retired', models.BooleanField(default=False)),
                ('offered', models.PositiveIntegerField(default=0)),
                ('skipped', models.PositiveIntegerField(default=0)),
                ('reported', models.PositiveIntegerField(default=0)),
                ('recorded', models.PositiveIntegerField(default=0)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pool', to='campaigns.campaign')),
                ('stimulus', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='entries', to='stimuli.stimulus')),
            ],
        ),
        migrations.CreateModel(
            name='PoolImport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('source', models.CharField(max_length=100)),
                ('captions', models.CharField(blank=True, max_length=100)),
                ('sample', models.PositiveIntegerField(null=True)),
                ('done', models.PositiveIntegerField(default=0)),
                ('total', models.PositiveIntegerField(default=0)),
                ('outcome', models.TextField(blank=True)),
                ('problems', models.JSONField(default=list)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='imports', to='campaigns.campaign')),
            ],
        ),
        migrations.CreateModel(
            name='Role',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('coordinator', 'Coordinator'), ('reviewer', 'Reviewer'), ('volunteer', 'Volunteer')], max_length=12)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='roles', to='campaigns.campaign')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='roles', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Speaker',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('uuid', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('join_key', models.CharField(max_length=64, null=True, unique=True)),
                ('name', models.CharField(blank=True, max_length=120)),
                ('birth_year', models.PositiveSmallIntegerField(null=True)),
                ('birth_month', models.PositiveSmallIntegerField(null=True)),
                ('gender', models.CharField(choices=[('female', 'Female'), ('male', 'Male'), ('other', 'Other'), ('undisclosed', 'Prefer not to say')], default='undisclosed', max_length=12)),
                ('answers', models.JSONField(default=dict)),
                ('credited_ms', models.PositiveIntegerField(default=0)),
                ('qualified_at', models.DateTimeField(null=True)),
                ('joined_at', models.DateTimeField(auto_now_add=True)),
                ('last_take_at', models.DateTimeField(null=True)),
                ('paused_at', models.DateTimeField(null=True)),
                ('ran_out_at', models.DateTimeField(null=True)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='speakers', to='campaigns.campaign')),
                ('joined_as', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('merged_into', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='merged', to='campaigns.speaker')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='speakers', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Consent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('given_at', models.DateTimeField(auto_now_add=True)),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='consents', to='campaigns.consentversion')),
                ('speaker', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='consents', to='campaigns.speaker')),
            ],
        ),
        migrations.CreateModel(
            name='AuditEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('decision', 'Decision'), ('payment', 'Payment'), ('rules', 'Rules'), ('campaign', 'Campaign'), ('pool', 'Pool'), ('people', 'People')], max_length=10)),
                ('summary', models.TextField()),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='audit', to='campaigns.campaign')),
                ('speaker', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='audit', to='campaigns.speaker')),
            ],
        ),
        migrations.CreateModel(
            name='Team',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=120)),
                ('code', models.CharField(default=collector.campaigns.models.new_team_code, max_length=12, unique=True)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='teams', to='campaigns.campaign')),
                ('volunteer', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='teams', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddField(
            model_name='speaker',
            name='team',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='speakers', to='campaigns.team'),
        ),
        migrations.CreateModel(
            name='Terms',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('required_s', models.PositiveIntegerField(default=300)),
                ('qualifying_pay', models.DecimalField(decimal_places=2, default=Decimal('0'), max_digits=14)),
                ('extra_minute_pay', models.DecimalField(decimal_places=2, default=Decimal('0'), max_digits=14)),
                ('extra_pay_cap', models.DecimalField(decimal_places=2, default=Decimal('0'), max_digits=14)),
                ('volunteer_fee', models.DecimalField(decimal_places=2, default=Decimal('0'), max_digits=14)),
                ('team_bonus', models.DecimalField(decimal_places=2, default=Decimal('0'), max_digits=14)),
                ('team_size', models.PositiveSmallIntegerField(default=45)),
                ('waits_for_team', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='terms', to='campaigns.campaign')),
            ],
        ),
        migrations.AddField(
            model_name='team',
            name='terms',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='teams', to='campaigns.terms'),
        ),
        migrations.AddField(
            model_name='speaker',
            name='terms',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='speakers', to='campaigns.terms'),
        ),
        migrations.AddConstraint(
            model_name='consentversion',
            constraint=models.UniqueConstraint(fields=('campaign', 'version'), name='one_text_a_version'),
        ),
        migrations.AddConstraint(
            model_name='poolentry',
            constraint=models.UniqueConstraint(fields=('campaign', 'stimulus'), name='once_in_a_pool'),
        ),
        migrations.AddConstraint(
            model_name='role',
            constraint=models.UniqueConstraint(fields=('campaign', 'user', 'kind'), name='one_role_of_a_kind'),
        ),
        migrations.AddConstraint(
            model_name='consent',
            constraint=models.UniqueConstraint(fields=('speaker', 'version'), name='agreed_once'),
        ),
        migrations.AddIndex(
            model_name='auditentry',
            index=models.Index(fields=['campaign', 'kind'], name='campaigns_a_campaig_1dda90_idx'),
        ),
    ]
