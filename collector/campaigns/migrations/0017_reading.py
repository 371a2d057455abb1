from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0016_no_single_language'),
    ]

    operations = [
        migrations.AddField(
            model_name='terms',
            name='reading_s',
            field=models.PositiveIntegerField(default=0),
        ),
    ]
