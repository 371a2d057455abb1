from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('corpus', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='release',
            name='unheard',
            field=models.PositiveIntegerField(default=0),
        ),
    ]
