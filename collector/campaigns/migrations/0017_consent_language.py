from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0016_no_single_language'),
    ]

    operations = [
        migrations.AddField(
            model_name='consent',
            name='language',
            field=models.CharField(blank=True, db_default='', max_length=12),
        ),
    ]
