from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0015_fill_field_campaigns")]

    operations = [
        migrations.RemoveField("campaign", "language"),
        migrations.RemoveField("campaign", "language_name"),
        migrations.RemoveField("campaign", "listed_quotas"),
    ]
