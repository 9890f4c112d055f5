"""Machine articles that lie apart from their human article join its story. Studies keep their texts."""

from django.db import migrations

from whowrote.articles.text.recipe import Text
from whowrote.articles.text.versions import recognised_stories


def join_versions(apps, schema_editor):
    Article = apps.get_model("articles", "Article")
    pools = Article.objects.exclude(source="human").values_list("pool", flat=True)
    for pool in set(pools):
        articles = Article.objects.filter(pool=pool).order_by("id")
        texts = [Text(**row) for row in articles.values("key", "source", "story", "headline", "subheading", "original")]
        for key, story in recognised_stories(texts).items():
            articles.filter(key=key).update(story=story)


class Migration(migrations.Migration):
    dependencies = [("articles", "0003_find_generators")]
    operations = [migrations.RunPython(join_versions, migrations.RunPython.noop)]
