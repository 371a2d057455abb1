from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0017_consent_language'),
    ]

    operations = [
        migrations.AddField(
            model_name='poolentry',
            name='dropped',
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
