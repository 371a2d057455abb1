from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('listening', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='draw',
            name='work',
            field=models.PositiveBigIntegerField(null=True),
        ),
    ]
