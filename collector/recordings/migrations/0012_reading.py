from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('recordings', '0011_language'),
    ]

    operations = [
        migrations.AddField(
            model_name='recording',
            name='is_read',
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
