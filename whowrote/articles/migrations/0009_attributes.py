from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("articles", "0008_every_pool_in_a_project")]

    operations = [
        migrations.AddField(
            model_name="article",
            name="attributes",
            field=models.JSONField(default=dict, editable=False, help_text="Further facts, each a name and a text."),
        ),
        migrations.AddField(model_name="snapshot", name="attributes", field=models.JSONField(default=dict)),
    ]
