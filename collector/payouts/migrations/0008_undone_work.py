from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('payouts', '0007_staff'),
    ]

    operations = [
        migrations.AlterField(
            model_name='tally',
            name='state',
            field=models.CharField(choices=[('earned', 'Earned'), ('submitted', 'Submitted'), ('returned', 'Returned'), ('redone', 'Redone')], max_length=9),
        ),
        migrations.AlterField(
            model_name='work',
            name='state',
            field=models.CharField(choices=[('earned', 'Earned'), ('submitted', 'Submitted'), ('returned', 'Returned'), ('redone', 'Redone')], default='earned', max_length=9),
        ),
    ]
