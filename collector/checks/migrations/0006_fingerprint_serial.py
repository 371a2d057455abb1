from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('checks', '0005_deep_checks'),
        ('recordings', '0004_flag_raised_at'),
    ]

    operations = [
        migrations.AddField(
            model_name='storedfingerprint',
            name='campaign_id',
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='storedfingerprint',
            name='serial',
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name='storedfingerprint',
            index=models.Index(fields=['campaign_id', 'serial'], name='checks_stor_campaig_dabfa4_idx'),
        ),
    ]
