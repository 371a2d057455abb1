from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0010_codes_for_speakers")]

    operations = [migrations.RemoveField(model_name="speaker", name="joined_as")]
