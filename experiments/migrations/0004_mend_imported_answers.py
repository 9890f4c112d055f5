"""Imported answers lose their IP addresses, and a confidence that is no scale gets another name."""

import hashlib
import ipaddress
import json
import re
from collections.abc import Callable
from typing import Any

from django.db import migrations

SET_ASIDE = "imported_confidence"
ADDRESS_LIKE = re.compile(r"(?<![\w./])(?:(?:[\da-f]{0,4}:){2,7}[\da-f.]*\w|\d+\.\d+\.\d+\.\d+(?!\.?\d))", re.I)


def without_addresses(text: str) -> str:
    def erase(found: re.Match[str]) -> str:
        try:
            ipaddress.ip_address(found[0])
        except ValueError:
            return found[0]
        return ""

    left = ADDRESS_LIKE.sub(erase, text)
    return left if left == text or re.search(r"[^\W\d]", left) else ""


def rewrite(rows: Any, field: str, change: Callable[[dict], dict]) -> None:
    changes = [(pk, new) for pk, old in rows.values_list("pk", field).iterator() if (new := change(old)) != old]
    for pk, answers in changes:
        rows.model.objects.filter(pk=pk).update(**{field: answers})


def erase_ip_addresses(apps: Any, schema_editor: Any) -> None:
    Study, Question, Participant, Trial = (
        apps.get_model("experiments", name) for name in ("Study", "Question", "Participant", "Trial")
    )

    def cleaned(answers: dict) -> dict:
        left = {name: without_addresses(value) if isinstance(value, str) else value for name, value in answers.items()}
        return {name: value for name, value in left.items() if value != ""}

    rewrite(Participant.objects.exclude(imported_as=""), "background", cleaned)
    rewrite(Trial.objects.exclude(participant__imported_as=""), "details", cleaned)

    # Addresses that several people shared became a question's options, and so a part of the design.
    def lists_addresses(question: dict) -> bool:
        return question["label"] == question["name"] and without_addresses(question["options"]) != question["options"]

    for question in list(Question.objects.values("pk", "name", "label", "options")):
        if lists_addresses(question):
            Question.objects.filter(pk=question["pk"]).update(kind="text", options="")
    for study in list(Study.objects.filter(opened_at__isnull=False)):
        listing = list(filter(lists_addresses, study.design["questions"]))
        for question in listing:
            question.update(kind="text", options="")
        if listing:
            design_file = json.dumps(study.design, indent=1, sort_keys=True) + "\n"
            study.design_hash = hashlib.sha256(design_file.encode()).hexdigest()
            study.save(update_fields=["design", "design_hash"])


def mend_confidence(apps: Any, schema_editor: Any) -> None:
    """The frozen designs stay as they are. `Design` gives the question its new name as it reads them."""
    Question, Participant, Trial = (apps.get_model("experiments", name) for name in ("Question", "Participant", "Trial"))

    def renamed(answers: dict) -> dict:
        return {SET_ASIDE if name == "confidence" else name: value for name, value in answers.items()}

    for question in list(Question.objects.filter(name="confidence").exclude(kind="scale", page="trial")):
        options = question.options.splitlines()
        if question.page == "trial" and options and all(option.isdecimal() for option in options):
            question.kind = "scale"
            question.options = "\n".join(str(point) for point in range(1, max(2, *map(int, options)) + 1))
        else:
            question.name = question.label = SET_ASIDE
            rewrite(Participant.objects.filter(study=question.study_id), "background", renamed)
            rewrite(Trial.objects.filter(participant__study=question.study_id), "details", renamed)
        question.save()


class Migration(migrations.Migration):
    dependencies = [("experiments", "0003_wide_numbers_and_inferred_states")]
    operations = [
        migrations.RunPython(erase_ip_addresses, migrations.RunPython.noop),
        migrations.RunPython(mend_confidence, migrations.RunPython.noop),
    ]
