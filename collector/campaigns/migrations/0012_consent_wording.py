from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0011_no_joined_as"),
    ]

    operations = [
        migrations.AddField(
            model_name="consent",
            name="wording",
            field=models.TextField(blank=True, db_default=""),
        ),
    ]
