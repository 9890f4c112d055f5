"""Apart from the step before, since PostgreSQL alters no table whose rows are waiting for their keys to be checked."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("articles", "0007_default_project")]

    operations = [
        migrations.AlterField(
            model_name="pool",
            name="project",
            field=models.ForeignKey(
                editable=False, on_delete=models.PROTECT, related_name="pools", to="projects.project"
            ),
        ),
    ]
