import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

IN_THE_DESIGN = {
    "study": (
        *("language", "trial_type", "trials", "machine_share", "judgments", "article_count", "generators"),
        *("only_machine_articles", "selected_against", "tell_share", "seed", "texts", "attention_checks"),
        *("allowed_failed_checks", "speeding_seconds", "allowed_tab_leaves", "exclude_for", "design", "design_hash"),
    ),
    "condition": ("show_headline", "practice_trials", "feedback"),
    "item": ("practice", "text", "second"),
}


def refuse_to_lose_studies(apps, schema_editor):
    if apps.get_model("experiments", "Study").objects.exists():
        raise RuntimeError("Going back would lose the studies' designs. Restore the copy from before the upgrade.")


class Migration(migrations.Migration):
    dependencies = [("experiments", "0006_move_designs_into_versions")]

    operations = [
        *(migrations.RemoveField(model, name) for model, names in IN_THE_DESIGN.items() for name in names),
        migrations.DeleteModel("Question"),
        migrations.RenameModel("Condition", "Arm"),
        migrations.AlterField("arm", "name", models.CharField(max_length=60)),
        migrations.AlterField(
            "arm",
            "study",
            models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="arms", to="experiments.study"),
        ),
        migrations.AlterField(
            "participant",
            "version",
            models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="participants", to="experiments.version"
            ),
        ),
        migrations.AlterField(
            "study",
            "invitations",
            models.PositiveIntegerField(
                default=0,
                help_text="Above 0, only these links let people in.",
                validators=[django.core.validators.MaxValueValidator(100000)],
                verbose_name="one-time links",
            ),
        ),
        migrations.RunPython(migrations.RunPython.noop, refuse_to_lose_studies),
    ]
