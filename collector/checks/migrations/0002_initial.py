import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('checks', '0001_initial'),
        ('recordings', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='StoredFingerprint',
            fields=[
                ('recording', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='recordings.recording')),
                ('data', models.BinaryField()),
            ],
        ),
    ]
