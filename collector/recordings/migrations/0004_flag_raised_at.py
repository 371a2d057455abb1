import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('recordings', '0003_withdrawal'),
    ]

    operations = [
        migrations.AddField(
            model_name='flag',
            name='raised_at',
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
    ]
