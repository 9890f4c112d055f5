"""The new tables and columns, beside the old ones that the next migration reads."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

CASCADE, RESTRICT = django.db.models.deletion.CASCADE, django.db.models.deletion.RESTRICT


def id_field():
    return models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


class Migration(migrations.Migration):
    dependencies = [("articles", "0005_pool_fixes"), ("experiments", "0004_mend_imported_answers")]

    operations = [
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", id_field()),
                ("number", models.PositiveIntegerField()),
                ("stored_design", models.JSONField()),
                ("document", models.TextField(help_text="The design as a file, in the format of its day.")),
                ("hash", models.CharField(db_index=True, help_text="The document's SHA-256.", max_length=64)),
                ("reason", models.TextField(blank=True, help_text="Why it differs from the version before.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "study",
                    models.ForeignKey(db_index=False, on_delete=CASCADE, related_name="versions", to="experiments.study"),
                ),
            ],
            options={
                "ordering": ["number"],
                "constraints": [models.UniqueConstraint(fields=("study", "number"), name="one_version_per_number")],
            },
        ),
        migrations.CreateModel(
            name="ItemText",
            fields=[
                ("id", id_field()),
                ("place", models.PositiveSmallIntegerField()),
                ("item", models.ForeignKey(db_index=False, on_delete=CASCADE, related_name="places", to="experiments.item")),
                ("snapshot", models.ForeignKey(on_delete=RESTRICT, related_name="places", to="articles.snapshot")),
            ],
            options={
                "ordering": ["place"],
                "constraints": [models.UniqueConstraint(fields=("item", "place"), name="one_text_per_place")],
            },
        ),
        migrations.AddField(
            "study",
            "stored_design",
            models.JSONField(default=dict, editable=False, help_text="As the researcher wrote it."),
        ),
        migrations.AddField("item", "block", models.CharField(default="main", max_length=60)),
        migrations.AddField(
            "participant",
            "version",
            models.ForeignKey(null=True, on_delete=RESTRICT, related_name="participants", to="experiments.version"),
        ),
        migrations.RemoveConstraint("trial", "answer_is_a_verdict"),
        migrations.RenameField("trial", "answer", "response"),
        migrations.AlterField(
            "trial", "response", models.CharField(blank=True, help_text="In the terms of its trial type.", max_length=50)
        ),
        migrations.AlterField(
            "trial",
            "expected",
            models.CharField(blank=True, help_text="The response that an attention check asks for.", max_length=50),
        ),
    ]
