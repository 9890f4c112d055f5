from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("detectors", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="run",
            name="language",
            field=models.CharField(blank=True, help_text="Of its training texts.", max_length=30),
        ),
        migrations.AddField(
            model_name="run",
            name="stored_recipe",
            field=models.JSONField(help_text="What its training texts went through.", null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="model_names",
            field=models.JSONField(default=dict, help_text="The model that each option meant, defaults included."),
        ),
    ]
