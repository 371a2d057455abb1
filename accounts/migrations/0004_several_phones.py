from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_two_factor")]

    operations = [
        migrations.AddField(
            model_name="user",
            name="on_several_phones",
            field=models.BooleanField(default=False, db_default=False),
        ),
    ]
