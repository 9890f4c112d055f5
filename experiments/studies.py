"""What a researcher does with a study: create, change, copy, preview, open, pause, close and delete."""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from experiments.assignment.places import settle_state
from experiments.assignment.selection import Selection
from experiments.design.defaults import default_questions, without_defaults
from experiments.design.frozen import Overruling
from experiments.design.value import LANGUAGES, Design, random_seed
from experiments.design.versions import design_of, freeze, frozen_selection, plan, whole_design
from experiments.models import Exit, Participant, Study
from whowrote.articles.models import Pool, Snapshot
from whowrote.articles.text.audit import Finding, find_giveaways
from whowrote.errors import Refusal
from whowrote.options import parse

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
"""Without those that are mistaken for one another when typed."""
CODE_LENGTH = 8


def new_design(pool: Pool, given: Mapping[str, Any] | None = None, **settings: Any) -> Design:
    """The Danish study in the pool's language, but for the parts that are `given` and then the flat `settings`."""
    given = given or {}
    spoken = pool.language.partition("-")[0]
    start = {"language": spoken if spoken in LANGUAGES else "en", "seed": random_seed()}
    design = parse(Design, {**start, **given})
    if design.blocks:
        design = design.with_settings(**settings)
    if "questions" not in given:
        design = replace(design, questions=default_questions(design.language))
    design.check()
    return design


@transaction.atomic
def create_study(slug: str, pool: Pool, design: Design | None = None, **fields: Any) -> Study:
    """`fields` are the study's own, such as its panel."""
    study = Study(slug=slug, pool=pool, **fields)
    study.design = without_defaults(design or new_design(pool), pool)
    try:
        study.full_clean(exclude=["parent", "opened_at", "stored_design", "spent_invitations"])
    except ValidationError as error:
        labels = {field.name: str(field.verbose_name).capitalize() for field in Study._meta.fields}
        problems = (f"{labels.get(name, name)}: {' '.join(words)}" for name, words in error.message_dict.items())
        raise Refusal(" ".join(problems)) from error
    study.save()
    Exit.objects.bulk_create(Exit(study=study, kind=kind, code=_new_code()) for kind in Exit.Kind)
    return study


@transaction.atomic
def copy_study(original: Study, slug: str, design: Design | None = None, **fields: Any) -> Study:
    """A draft with the same design, and with exit codes of its own."""
    recruiting = {"panel": original.panel, "id_parameter": original.id_parameter}
    study = create_study(slug, original.pool, design or original.design, **recruiting, **fields)
    study.barred.set(original.barred.all())
    return study


def change_design(study: Study, design: Design) -> None:
    design.check()
    study.design = without_defaults(design, study.pool)
    if not Study.objects.filter(pk=study.pk, state=Study.State.DRAFT).update(stored_design=study.stored_design):
        raise Refusal("The design was frozen when the study opened. Copy the study to change it.")


def visible_giveaways(study: Study, selection: Selection) -> list[Finding]:
    design, texts = study.design, selection.texts()
    shows_headlines = any(condition.show_headline for condition in design.conditions)
    if not (shows_headlines and design.trial_type.shows_own_headline):
        texts = [replace(text, headline="", subheading="") for text in texts]
    return find_giveaways(texts, study.pool.language, study.pool.text_kind)


def open_study(study: Study, overrule: str = "") -> None:
    """Open a draft, which freezes it, or let people into a paused or closed study again."""
    study.refresh_from_db()
    if study.is_draft:
        _open_draft(study, overrule)
        return
    if not design_of(study).needed:
        raise Refusal(f"{study} holds answers that were collected elsewhere. Copy it to run it here.")
    with transaction.atomic():
        study.lock()
        set_state(study, Study.State.OPEN)
        settle_state(study)


def _open_draft(study: Study, overrule: str) -> None:
    planned = study.stored_design
    selection = plan(study)
    findings = tuple(str(finding) for finding in visible_giveaways(study, selection))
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
        study.refresh_from_db()
        if not study.is_draft:
            return
        if study.stored_design != planned:
            raise Refusal("The design was changed while the study was being opened. Look at it, and open it again.")
        freeze(study, selection, Study.State.OPEN, Overruling(findings, overrule) if findings else None)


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
        copy = copy_study(study, slug, whole_design(study), purpose=purpose, parent=study)
        copy.barred.clear()
        freeze(copy, selection, Study.State.OPEN)
    return copy


def make_preview(study: Study) -> Study:
    """The study's preview, which is made anew while it is a draft and may have changed."""
    known = None if study.is_draft else study.stand_ins.filter(purpose=Study.Purpose.PREVIEW).first()
    return known or make_stand_in(study, Study.Purpose.PREVIEW, f"preview-{secrets.token_hex(6)}")


@transaction.atomic
def delete_study(study: Study) -> None:
    """Imported answers go with it. The database protects a real study in which anybody took part here."""
    for stand_in in study.stand_ins.all():
        delete_study(stand_in)
    people = Participant.objects.filter(study=study)
    if study.purpose == Study.Purpose.REAL:
        people = people.exclude(imported_as="")
    people.delete()
    study.delete()
    Snapshot.objects.filter(pool=study.pool_id, places=None).delete()


def _new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
