"""A run that took the versions of one story for different stories says so wherever its figures stand."""

import json
from pathlib import Path

from django.conf import settings
from django.db import migrations

NOTE = "It was fitted while the versions of a story lay apart, so its figures are wrong. Run it again."


def mark_leaked_runs(apps, schema_editor):
    for run in list(apps.get_model("detectors", "Run").objects.exclude(saved="")):
        training = Path(settings.MEDIA_ROOT) / run.saved / "training.json"
        if not training.exists():
            continue
        stories = dict(apps.get_model("articles", "Article").objects.filter(pool=run.pool_id).values_list("key", "story"))
        if any(stories.get(text["key"], text["story"]) != text["story"] for text in json.loads(training.read_text())):
            run.notes = [*run.notes, NOTE]
            run.save(update_fields=["notes"])


class Migration(migrations.Migration):
    dependencies = [("articles", "0004_join_versions"), ("detectors", "0003_record_earlier_runs")]
    operations = [migrations.RunPython(mark_leaked_runs, migrations.RunPython.noop)]
