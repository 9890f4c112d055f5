from django.db import migrations, models

KINDS = [('prose', 'Prose: essays, abstracts, stories'), ('news', 'News, cut to 100 to 150 words'), ('short', 'Short texts: reviews, posts'), ('verse', 'Verse'), ('dialogue', 'Dialogue, with a line for each turn'), ('code', 'Program code')]


class Migration(migrations.Migration):

    dependencies = [
        ('articles', '0010_emptied_by_a_fix'),
    ]

    operations = [
        migrations.AddField(
            model_name='article',
            name='aim_layout',
            field=models.TextField(blank=True, editable=False, help_text='The layout of that human text.'),
        ),
        migrations.AddField(
            model_name='article',
            name='boundary',
            field=models.PositiveIntegerField(editable=False, help_text='The characters that are human.', null=True),
        ),
        migrations.AddField(
            model_name='article',
            name='given',
            field=models.PositiveIntegerField(default=0, editable=False, help_text='The characters that are marked as given.'),
        ),
        migrations.AddField(
            model_name='article',
            name='original_boundary',
            field=models.PositiveIntegerField(editable=False, help_text='In the original.', null=True),
        ),
        migrations.AddField(
            model_name='article',
            name='way',
            field=models.CharField(blank=True, editable=False, help_text='How it was written here.', max_length=20),
        ),
        migrations.AddField(
            model_name='pool',
            name='kind',
            field=models.CharField(choices=KINDS, default='news', max_length=20, verbose_name='kind of text'),
        ),
        migrations.AddField(
            model_name='snapshot',
            name='boundary',
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name='snapshot',
            name='given',
            field=models.PositiveIntegerField(default=0),
        ),
        # Pools that exist keep the recipe of news. New ones are prose.
        migrations.AlterField(model_name="pool", name="kind", field=models.CharField(choices=KINDS, default="prose", max_length=20, verbose_name="kind of text")),
    ]
