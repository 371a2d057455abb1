from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('stimuli', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='stimulus',
            name='language',
            field=models.CharField(blank=True, help_text='Its code; empty for any.', max_length=12),
        ),
        migrations.AddField(
            model_name='stimulus',
            name='sentence_key',
            field=models.CharField(blank=True, help_text="Shared by a sentence's spellings and corrections.", max_length=32),
        ),
        migrations.AlterField(
            model_name='stimulus',
            name='kind',
            field=models.CharField(choices=[('picture', 'Picture'), ('question', 'Question'), ('sentence', 'Sentence')], max_length=10),
        ),
        migrations.AlterField(
            model_name='stimulus',
            name='text',
            field=models.TextField(blank=True, help_text='Its words; empty for a picture.'),
        ),
    ]
