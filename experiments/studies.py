"""What a researcher does with a study: create, copy, preview, open, pause, close and delete."""

import dataclasses
import secrets
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction

from experiments.assignment.places import settle_state
from experiments.assignment.selection import Selection
from experiments.design.defaults import DEFAULT_CONDITION, default_questions, default_texts
from experiments.design.frozen import FROZEN_FIELDS, design_of, freeze, frozen_selection, plan, texts_of
from experiments.models import Condition, Exit, Participant, Question, Study
from whowrote.articles.models import Pool, Snapshot
from whowrote.articles.text.audit import Finding, find_giveaways
from whowrote.errors import Refusal

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
"""Without those that are mistaken for one another when typed."""
FIELDS_OF_A_COPY = (*FROZEN_FIELDS, "pool", "only_machine_articles", "texts", "panel", "id_parameter")


@transaction.atomic
def create_study(slug: str, pool: Pool, **fields: Any) -> Study:
    spoken = pool.language.partition("-")[0]
    language = spoken if spoken in dict(settings.LANGUAGES) else "en"
    study = _saved(Study(slug=slug, pool=pool, **{"language": language} | fields))
    Question.objects.bulk_create(
        Question(study=study, order=10 * place, **dataclasses.asdict(spec))
        for place, spec in enumerate(default_questions(study.language), 1)
    )
    Condition.objects.create(study=study, name=DEFAULT_CONDITION)
    _add_exits(study)
    return study


@transaction.atomic
def copy_study(original: Study, slug: str, **fields: Any) -> Study:
    """A draft with the same design, and with exit codes of its own."""
    copied = {name: getattr(original, name) for name in FIELDS_OF_A_COPY}
    study = _saved(Study(slug=slug, **copied | fields))
    rows: list[Question | Condition] = [*original.questions.all(), *original.conditions.all()]
    for row in rows:
        row.pk, row.study = None, study
        row.save()
    study.barred.set(original.barred.all())
    _add_exits(study)
    return study


def set_texts(study: Study, texts: Mapping[str, str]) -> None:
    """An empty or unchanged text stays the default, and so goes on following the study's language."""
    defaults = default_texts(study.language, study.pool.language, study.trial_type == "pair")
    given = {name: text.replace("\r\n", "\n").strip() for name, text in texts.items()}
    if unknown := given.keys() - defaults.keys():
        raise Refusal(f"A study has no text “{min(unknown)}”. It has: {', '.join(defaults)}.")
    study.texts = {name: text for name, text in given.items() if text not in ("", defaults[name])}
    if "{answer}" not in study.texts.get("check", "{answer}"):
        raise Refusal("The attention check must say which option to choose. Write {answer} where it belongs.")
    if not Study.objects.filter(pk=study.pk, state=Study.State.DRAFT).update(texts=study.texts):
        raise Refusal("The texts were frozen when the study opened. Copy the study to change them.")


def retranslate(study: Study, former_language: str) -> None:
    """Default wording follows the study's language. Edited wording stays."""
    for former, new in zip(default_questions(former_language), default_questions(study.language), strict=True):
        for part in ("label", "hint", "options"):
            study.questions.filter(name=former.name, **{part: getattr(former, part)}).update(
                **{part: getattr(new, part)}
            )


def visible_giveaways(study: Study, selection: Selection) -> list[Finding]:
    texts = selection.texts()
    # Both texts of a pair stand under one headline, which therefore gives nothing away.
    if study.trial_type == "pair" or not study.conditions.filter(show_headline=True).exists():
        texts = [dataclasses.replace(text, headline="", subheading="") for text in texts]
    return find_giveaways(texts, study.pool.language)


def open_study(study: Study, overrule: str = "") -> None:
    """Open a draft, which freezes it, or let people into a paused or closed study again."""
    study.refresh_from_db()
    if not study.is_draft and not design_of(study).needed:
        raise Refusal(f"{study} holds answers that were collected elsewhere. Copy it to run it here.")
    if study.is_draft:
        selection = plan(study)
        findings = [str(finding) for finding in visible_giveaways(study, selection)]
        if findings and not overrule.strip():
            raise Refusal(
                f"Participants could tell the classes apart by form alone ({'; '.join(findings)}). Fix it in the "
                "pool's audit, or overrule it with a reason, which the report records (on the command line: "
                f"whowrote audit {study.pool} --fix, or --overrule REASON)."
            )
        for preview in study.stand_ins.filter(purpose=Study.Purpose.PREVIEW):
            delete_study(preview)
    with transaction.atomic():
        study.lock()
        if study.is_draft:
            freeze(
                study,
                selection,
                Study.State.OPEN,
                {"findings": findings, "reason": overrule} if findings else None,
            )
        else:
            set_state(study, Study.State.OPEN)
            settle_state(study)


def set_state(study: Study, state: str) -> None:
    """People who have started can always finish."""
    if not Study.objects.filter(pk=study.pk).exclude(state=Study.State.DRAFT).update(state=state, closed_itself=False):
        raise Refusal(f"{study} has not been opened yet.")
    study.state, study.closed_itself = state, False


def make_stand_in(study: Study, purpose: str, slug: str) -> Study:
    """An open copy with the same articles and texts, in which nothing counts towards the study itself."""
    selection = plan(study) if study.is_draft else frozen_selection(study)
    for former in study.stand_ins.filter(purpose=purpose):
        delete_study(former)
    with transaction.atomic():
        copy = copy_study(study, slug, purpose=purpose, parent=study, texts=texts_of(study))
        copy.barred.clear()
        freeze(copy, selection, Study.State.OPEN)
    return copy


def make_preview(study: Study) -> Study:
    """The study's preview, which is made anew while it is a draft and may have changed."""
    known = None if study.is_draft else study.stand_ins.filter(purpose=Study.Purpose.PREVIEW).first()
    return known or make_stand_in(study, Study.Purpose.PREVIEW, f"preview-{secrets.token_hex(6)}")


@transaction.atomic
def delete_study(study: Study) -> None:
    """A real study with participants is protected by the database and cannot be deleted."""
    for stand_in in study.stand_ins.all():
        delete_study(stand_in)
    if study.purpose != Study.Purpose.REAL:
        Participant.objects.filter(study=study).delete()
    study.delete()
    Snapshot.objects.filter(pool=study.pool_id, items=None, second_items=None).delete()


def _saved(study: Study) -> Study:
    try:
        study.full_clean(exclude=["parent", "opened_at", "design", "texts", "only_machine_articles"])
    except ValidationError as error:
        labels = {field.name: str(field.verbose_name).capitalize() for field in Study._meta.fields}
        raise Refusal(" ".join(f"{labels.get(k, k)}: {' '.join(v)}" for k, v in error.message_dict.items())) from error
    study.save()
    return study


def _add_exits(study: Study) -> None:
    def code() -> str:
        return "".join(secrets.choice(CODE_LETTERS) for _ in range(8))

    Exit.objects.bulk_create(Exit(study=study, kind=kind, code=code()) for kind in Exit.Kind)
