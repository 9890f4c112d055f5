"""Everybody saw everything, so every account and pool joins one project."""

from django.db import migrations


def join_default_project(apps, schema_editor):
    projects, memberships = apps.get_model("projects", "Project"), apps.get_model("projects", "Membership")
    project, _ = projects.objects.get_or_create(is_default=True, defaults={"name": "Default"})
    for account in apps.get_model("auth", "User").objects.filter(memberships=None):
        memberships.objects.create(project=project, account=account)
    apps.get_model("articles", "Pool").objects.filter(project=None).update(project=project)


class Migration(migrations.Migration):
    dependencies = [("articles", "0006_pool_project")]

    operations = [migrations.RunPython(join_default_project, migrations.RunPython.noop)]
