from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_several_phones"), ("campaigns", "0010_codes_for_speakers")]

    operations = [migrations.DeleteModel(name="RecoveryCode")]
