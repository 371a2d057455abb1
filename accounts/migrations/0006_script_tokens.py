from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0005_no_codes_for_users'),
    ]

    operations = [
        migrations.AddField(
            model_name='token',
            name='last_used_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='token',
            name='name',
            field=models.CharField(blank=True, db_default='', max_length=60),
        ),
        migrations.AlterField(
            model_name='token',
            name='purpose',
            field=models.CharField(choices=[('speaker', 'Speaker'), ('account', 'Account'), ('script', 'Script')], default='speaker', max_length=10),
        ),
    ]
