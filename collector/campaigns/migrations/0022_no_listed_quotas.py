from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0021_fill_quotas")]

    operations = [migrations.RemoveField("campaign", "listed_quotas")]
