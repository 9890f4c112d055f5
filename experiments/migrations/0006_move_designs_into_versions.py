"""Each study's settings and rows become one design, and its frozen design becomes version 1, with the same hash."""

import json

from django.db import migrations

BLOCK = (
    *("trials", "judgments", "trial_type", "article_count", "machine_share", "tell_share", "generators"),
    *("selected_against", "attention_checks"),
)
EXCLUSIONS = ("exclude_for", "allowed_failed_checks", "speeding_seconds", "allowed_tab_leaves")
CONDITION = ("name", "show_headline", "practice_trials", "feedback")
QUESTION = ("name", "label", "page", "kind", "options", "hint", "least", "most", "screen_out", "required", "identifying")
PAIR_RESPONSES = {"human": "first", "machine": "second"}


def lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


def question_of(stored):
    question = stored | {"options": lines(stored["options"]), "screen_out": lines(stored["screen_out"])}
    is_numbered = question["kind"] == "scale" or (
        question["kind"] == "choice" and all(option.partition("|")[0].strip().isdecimal() for option in question["options"])
    )
    # An import could give this name to a column of words, whose answers an earlier migration has renamed.
    if question["name"] == "confidence" and not (question["page"] == "trial" and is_numbered):
        question["name"] = question["label"] = "imported_confidence"
    return question


def design_of(study, settings, conditions, questions, texts):
    block = {name: settings[name] for name in BLOCK} | {"only_machine_articles": study.only_machine_articles or []}
    return {
        "language": settings["language"],
        "seed": settings["seed"],
        "blocks": [block],
        "conditions": list(conditions),
        "questions": [question_of(question) for question in questions],
        "texts": texts,
        "exclusions": {name: settings[name] for name in EXCLUSIONS},
    }


def move_designs(apps, schema_editor):
    Study, Version, Participant, Trial = (
        apps.get_model("experiments", name) for name in ("Study", "Version", "Participant", "Trial")
    )
    for pk in list(Study.objects.values_list("pk", flat=True)):
        study = Study.objects.get(pk=pk)
        conditions = study.conditions.order_by("id").values(*CONDITION)
        questions = study.questions.order_by("page", "order", "id").values(*QUESTION)
        study.stored_design = design_of(study, vars(study), conditions, questions, study.texts)
        study.save(update_fields=["stored_design"])
        if not study.opened_at:
            study.conditions.all().delete()
            continue

        frozen = study.design
        stored = design_of(study, frozen["settings"], frozen["conditions"], frozen["questions"], frozen["texts"]) | {
            "articles_language": frozen["articles_language"],
            "dealing": frozen["quota"],
            "articles_digest": frozen["articles"],
            "practice_digest": frozen["practice"],
            "overruled": frozen["overruled"],
        }
        version = Version.objects.create(
            study=study,
            number=1,
            stored_design=stored,
            document=json.dumps(frozen, indent=1, sort_keys=True) + "\n",
            hash=study.design_hash,
            created_at=study.opened_at,
        )
        Participant.objects.filter(study=study).update(version=version)

        # A pair's choice was stored as a verdict on its first text.
        if frozen["settings"]["trial_type"] == "pair":
            trials = Trial.objects.filter(participant__study=study)
            for verdict, response in PAIR_RESPONSES.items():
                trials.filter(response=verdict).update(response=response)
                trials.filter(expected=verdict).update(expected=response)


def move_texts(apps, schema_editor):
    Item, ItemText = (apps.get_model("experiments", name) for name in ("Item", "ItemText"))
    Item.objects.filter(practice=True).update(block="practice")
    places = [
        ItemText(item_id=item, place=place, snapshot_id=snapshot)
        for item, *snapshots in Item.objects.values_list("pk", "text", "second")
        for place, snapshot in enumerate(snapshots)
        if snapshot
    ]
    ItemText.objects.bulk_create(places, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("experiments", "0005_versions_and_ordered_texts")]
    operations = [
        migrations.RunPython(move_designs, migrations.RunPython.noop),
        migrations.RunPython(move_texts, migrations.RunPython.noop),
    ]
