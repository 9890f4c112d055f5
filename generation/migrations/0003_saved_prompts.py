import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('articles', '0011_kinds_of_text'),
        ('generation', '0002_mark_tuned_articles'),
    ]

    operations = [
        migrations.CreateModel(
            name='SavedPrompt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=50)),
                ('parts', models.JSONField(help_text='The options of generation that make up a prompt.')),
                ('pool', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='saved_prompts', to='articles.pool')),
            ],
            options={
                'ordering': ['name'],
                'constraints': [models.UniqueConstraint(fields=('pool', 'name'), name='one_saved_prompt_per_name')],
            },
        ),
    ]
