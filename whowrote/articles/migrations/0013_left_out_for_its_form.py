from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("articles", "0012_applied_sampling"),
    ]

    operations = [
        migrations.AlterField(
            model_name="article",
            name="left_out",
            field=models.CharField(
                blank=True,
                choices=[
                    ("by hand", "by hand"),
                    ("generation failed", "generation failed"),
                    ("outside the word range", "outside the word range"),
                    ("nothing left after a fix", "nothing left after a fix"),
                    ("a refusal", "a refusal"),
                    ("a duplicate", "a duplicate"),
                    ("copied from a human text", "copied from a human text"),
                    ("not in the form of its kind", "not in the form of its kind"),
                    ("its human opening was edited", "its human opening was edited"),
                    ("its story lost the other class", "its story lost the other class"),
                ],
                max_length=40,
            ),
        ),
    ]
