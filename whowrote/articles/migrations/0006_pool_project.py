from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("articles", "0005_pool_fixes"), ("projects", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="pool",
            name="project",
            field=models.ForeignKey(
                editable=False, null=True, on_delete=models.PROTECT, related_name="pools", to="projects.project"
            ),
        ),
    ]
