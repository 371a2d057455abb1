from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='FingerprintKey',
            fields=[
                ('pk', models.CompositePrimaryKey('key', 'recording_id', blank=True, editable=False, primary_key=True, serialize=False)),
                ('key', models.BigIntegerField()),
                ('recording_id', models.IntegerField()),
            ],
        ),
    ]
