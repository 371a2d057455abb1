from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('checks', '0006_fingerprint_serial'),
    ]

    operations = [
        migrations.AddField(
            model_name='draft',
            name='kind',
            field=models.CharField(choices=[('machine draft', 'Machine'), ('imported', 'Imported'), ('captions', 'Captions')], default='machine draft', max_length=13),
        ),
    ]
