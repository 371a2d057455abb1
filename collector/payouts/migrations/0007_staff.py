import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0016_no_single_language'),
        ('payouts', '0006_proposed_details'),
        ('recordings', '0011_language'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Tally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('transcript', 'Transcripts'), ('check', 'Transcripts checked'), ('decision', 'Takes decided'), ('hearing', 'Speakers heard')], max_length=10)),
                ('state', models.CharField(choices=[('earned', 'Earned'), ('submitted', 'Submitted'), ('returned', 'Returned')], max_length=9)),
                ('rate', models.PositiveBigIntegerField()),
                ('count', models.PositiveIntegerField(default=0)),
                ('ms', models.PositiveBigIntegerField(default=0)),
                ('hundredths', models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Work',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('transcript', 'Transcripts'), ('check', 'Transcripts checked'), ('decision', 'Takes decided'), ('hearing', 'Speakers heard')], max_length=10)),
                ('state', models.CharField(choices=[('earned', 'Earned'), ('submitted', 'Submitted'), ('returned', 'Returned')], default='earned', max_length=9)),
                ('covers_ms', models.PositiveIntegerField(default=0)),
                ('audio_ms', models.PositiveIntegerField(default=0)),
                ('rate', models.PositiveBigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name='StaffMember',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('is_held', models.BooleanField(default=False)),
                ('joined_at', models.DateTimeField(auto_now_add=True)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='staff', to='campaigns.campaign')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='staff_in', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddField(
            model_name='details',
            name='staff',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='payouts.staffmember'),
        ),
        migrations.AddField(
            model_name='payment',
            name='staff',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='payouts.staffmember'),
        ),
        migrations.AddField(
            model_name='revocation',
            name='staff',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='payouts.staffmember'),
        ),
        migrations.AddConstraint(
            model_name='details',
            constraint=models.UniqueConstraint(condition=models.Q(('current', True)), fields=('staff',), name='one_account_a_staff'),
        ),
        migrations.AddField(
            model_name='tally',
            name='staff',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tallies', to='payouts.staffmember'),
        ),
        migrations.AddField(
            model_name='work',
            name='recording',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='recordings.recording'),
        ),
        migrations.AddField(
            model_name='work',
            name='staff',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='works', to='payouts.staffmember'),
        ),
        migrations.AddConstraint(
            model_name='staffmember',
            constraint=models.UniqueConstraint(fields=('campaign', 'user'), name='on_staff_once'),
        ),
        migrations.AddConstraint(
            model_name='tally',
            constraint=models.UniqueConstraint(fields=('staff', 'kind', 'state', 'rate'), name='one_tally'),
        ),
        migrations.AddIndex(
            model_name='work',
            index=models.Index(fields=['staff', 'state'], name='payouts_wor_staff_i_b4db88_idx'),
        ),
        migrations.AddConstraint(
            model_name='work',
            constraint=models.UniqueConstraint(fields=('staff', 'kind', 'recording', 'covers_ms'), name='earns_once'),
        ),
    ]
