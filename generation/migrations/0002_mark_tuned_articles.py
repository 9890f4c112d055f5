"""Mark the articles that a finished tuning has read."""

from typing import Any

from django.db import migrations


def mark_tuned_articles(apps: Any, schema_editor: Any) -> None:
    Article = apps.get_model("articles", "Article")
    for pool, keys in list(apps.get_model("generation", "TunedModel").objects.values_list("pool", "articles")):
        for start in range(0, len(keys), 900):
            Article.objects.filter(pool=pool, key__in=keys[start : start + 900]).update(tuned_on=True)


class Migration(migrations.Migration):
    dependencies = [("generation", "0001_initial"), ("articles", "0002_generators_and_story_facts")]
    operations = [migrations.RunPython(mark_tuned_articles, migrations.RunPython.noop)]
