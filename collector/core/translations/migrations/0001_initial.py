from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Translation',
            fields=[
                ('code', models.CharField(max_length=12, primary_key=True, serialize=False)),
                ('texts', models.JSONField()),
                ('uploaded_at', models.DateTimeField(auto_now=True)),
            ],
        ),
    ]
