"""A study's answers as a file, a row per trial that counts."""

from collections.abc import Container, Iterator, Sequence

from experiments.answers import columns
from experiments.answers.anonymising import anonymiser
from experiments.answers.attributes import AttributeColumns
from experiments.answers.table import AnswerTable
from experiments.design.questions import Page
from experiments.design.value import Include
from experiments.models import FullDownload, Study


def response_rows(
    study: Study, include: Include = "counted", *, full: bool = False, among: Container[int] | None = None
) -> Iterator[Sequence[object]]:
    """Anonymised among exactly the people in the file, unless `full`."""
    table = AnswerTable(study, include, among)
    design, trial_type = table.design, table.design.trial_type
    anonymise = anonymiser(table.backgrounds(), design.questions_on("background"))

    def names_on(page: Page) -> list[str]:
        return [question.name for question in design.questions_on(page) if full or question.kind != "text"]

    on_trial, on_background = names_on("trial"), names_on("background")
    private = columns.FULL_ONLY if full else []
    of_design: dict[str, object] = {columns.SHARE: design.block.machine_share}
    if design.confidence_points:
        of_design[columns.POINTS] = design.confidence_points
    mark = {} if study.purpose == Study.Purpose.REAL else {columns.MARK: "yes"}
    attributes = AttributeColumns.of(table)

    yield [
        *(*columns.IDENTITY, *trial_type.article_columns, "answer", *on_trial, *on_background),
        *(*columns.DERIVED, *columns.SIGNALS, *columns.PERSON, *of_design, *private, *mark, *attributes.names),
    ]
    answer_cells = {response: trial_type.answer_cell(response) for response in trial_type.verdicts}
    for person, answers in table:
        identity = (person.pseudonym, person.condition, person.status)
        given = person.background if full else anonymise(person.background)
        background = [given.get(name) for name in on_background]
        ending = (
            *(person.device, " ".join(person.flags), *of_design.values()),
            *(getattr(person, name) for name in private),
            *mark.values(),
        )
        for item, position, response, is_right, details, *signals in answers:
            yield (
                *(*identity, position, *item.keys, answer_cells[response], *map(details.get, on_trial), *background),
                *(item.story, item.texts[0].source, item.generator, int(is_right), *signals, *ending),
                *attributes.cells[item.pk],
            )


def full_rows(study: Study, who: str) -> Iterator[Sequence[object]]:
    """Everything, with panel ids and free text. Each such download leaves a record."""
    FullDownload.objects.create(study=study, who=who)
    return response_rows(study, "everybody", full=True)
