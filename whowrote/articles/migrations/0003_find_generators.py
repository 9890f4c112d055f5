"""A generator row for the texts that were written here."""

import hashlib
import json
from collections import defaultdict

from django.db import migrations


def find_generators(apps, schema_editor):
    Article, Snapshot, Generator = (apps.get_model("articles", name) for name in ("Article", "Snapshot", "Generator"))
    generators = {}

    def generator_id(pool, source, settings):
        key = pool, source, json.dumps(settings, sort_keys=True)
        if key not in generators:
            row = Generator.objects.create(pool_id=pool, source=source, model=settings["model"], settings=settings)
            generators[key] = row.pk
        return generators[key]

    def link(model, ids_by_generator):
        for generator, ids in ids_by_generator.items():
            for start in range(0, len(ids), 900):
                model.objects.filter(pk__in=ids[start : start + 900]).update(generator_id=generator)

    articles, written = defaultdict(list), {}
    rows = Article.objects.exclude(source="human").order_by("pk")
    for pk, pool, key, source, provenance in list(rows.values_list("pk", "pool", "key", "source", "provenance")):
        if "settings" in provenance:
            written[pool, key] = generator_id(pool, source, provenance["settings"])
            articles[written[pool, key]].append(pk)
    link(Article, articles)

    # A study's text outlives its article. Then its id tells that it was written here, and the job how.
    finished = apps.get_model("jobs", "Job").objects.filter(kind="generate", state="done").order_by("pk")
    settings = {(job.pool_id, job.arguments["source"]): job.arguments["settings"] for job in finished}
    snapshots = defaultdict(list)
    rows = Snapshot.objects.exclude(source="human").order_by("pk")
    for pk, pool, key, source, story in list(rows.values_list("pk", "pool", "key", "source", "story")):
        generated_key = hashlib.sha256(f"version\0{story}\0{source}".encode()).hexdigest()[:16]
        if (pool, key) in written:
            snapshots[written[pool, key]].append(pk)
        elif key == generated_key and (pool, source) in settings:
            snapshots[generator_id(pool, source, settings[pool, source])].append(pk)
    link(Snapshot, snapshots)


class Migration(migrations.Migration):
    dependencies = [("articles", "0002_generators_and_story_facts"), ("jobs", "0001_initial")]
    operations = [migrations.RunPython(find_generators, migrations.RunPython.noop)]
