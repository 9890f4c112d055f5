"""Erasing what ties a study's answers to the people who gave them."""

from collections.abc import Sequence

from django.db import models, transaction
from django.db.models import QuerySet
from django.db.models.functions import Concat

from experiments.answers.personal import ALL_IDENTIFIERS, PANEL_ID, identifies_people, without_identifiers
from experiments.design.questions import Question, Value
from experiments.design.versions import design_of
from experiments.models import Participant, Study, Trial
from experiments.models.participant import ERASED
from experiments.panels.recruiting import INVITED
from whowrote.server.wiping import wipe_after_commit


@transaction.atomic
def purge_panel_ids(study: Study) -> int:
    """Gives the number of people who had one. Those who are answering right now keep theirs for the way back."""
    study.lock()
    if study.is_draft:
        return 0
    people = study.participants.exclude(pk__in=study.participants.present())
    with_panel_id = people.exclude(panel_id="")
    with_imported_id = people.exclude(imported_as="").exclude(imported_as__startswith=ERASED)
    erased = set((with_panel_id | with_imported_id).values_list("pk", flat=True))

    # A one-time link must not work again, so the study remembers it, apart from whose run it was.
    study.refresh_from_db(fields=["spent_invitations"])
    links = with_panel_id.filter(panel_id__startswith=INVITED).values_list("panel_id", flat=True)
    study.spent_invitations = sorted({*study.spent_invitations, *links})
    study.save(update_fields=["spent_invitations"])

    with_panel_id.update(panel_id="")
    with_imported_id.update(imported_as=Concat(models.Value(ERASED), "pseudonym"))

    design = design_of(study)
    trials = Trial.objects.filter(participant__in=people)
    erased |= _erase_answers(people, "background", design.questions_on("background"), owner="pk")
    erased |= _erase_answers(trials, "details", design.questions_on("trial"), owner="participant")
    wipe_after_commit()
    return len(erased)


def _erase_answers(
    rows: QuerySet[Participant] | QuerySet[Trial], field: str, questions: Sequence[Question], owner: str
) -> set[int]:
    """Gives the people who had such an answer."""
    stored = list(rows.values_list("pk", owner, field))
    kept = {pk: dict(answers) for pk, _, answers in stored}
    for question in questions:
        _erase_identifiers(question, [answers for answers in kept.values() if answers.get(question.name) is not None])

    people = set()
    for pk, person, answers in stored:
        if kept[pk] != answers:
            rows.model.objects.filter(pk=pk).update(**{field: kept[pk]})
            people.add(person)
    return people


def _erase_identifiers(question: Question, answer_sets: Sequence[dict[str, Value]]) -> None:
    """Panel ids that somebody typed, and anything personal that came with an imported file."""
    if question.choices and not question.is_imported:
        return
    identifiers = ALL_IDENTIFIERS if question.is_imported else [PANEL_ID]
    texts = [str(answers[question.name]) for answers in answer_sets]
    all_must_go = identifies_people(question.name, texts, identifiers)

    for answers, text in zip(answer_sets, texts, strict=True):
        rest = "" if all_must_go else without_identifiers(text, identifiers)
        if rest == text:
            continue
        if rest and question.kind == "text":
            answers[question.name] = rest
        else:
            del answers[question.name]
