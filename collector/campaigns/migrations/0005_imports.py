from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0004_withdrawal'),
    ]

    operations = [
        migrations.AddField(
            model_name='speaker',
            name='age_band',
            field=models.CharField(blank=True, db_default='', max_length=7),
        ),
        migrations.AddField(
            model_name='speaker',
            name='imported_as',
            field=models.CharField(max_length=300, null=True, unique=True),
        ),
    ]
