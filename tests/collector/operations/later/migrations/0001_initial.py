from django.db import migrations, models




def note_each_speaker(apps, _editor):
    for speaker in apps.get_model("campaigns.Speaker").objects.all():
        apps.get_model("later.Note").objects.create(speaker=speaker)


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0004_withdrawal")]
    operations = [
        migrations.CreateModel(
            "Note",
            [
                ("id", models.BigAutoField(primary_key=True)),
                ("speaker", models.ForeignKey("campaigns.Speaker", models.CASCADE)),
            ],
        ),
        migrations.RunPython(note_each_speaker),
    ]
