"""A draft takes its design from a file of answers, and is frozen around it."""

from collections import Counter, defaultdict

from experiments.answers import columns
from experiments.answers.anonymising import FEWEST_ALIKE, MASKED
from experiments.answers.finishing import full_run_of
from experiments.answers.rows import YES_OR_NO
from experiments.answers.sheet import AnswerSheet, is_empty, question_name
from experiments.assignment.dealing import Quota
from experiments.assignment.selection import Selection, Unit
from experiments.design.defaults import DEFAULT_CONDITION
from experiments.design.frozen import freeze, plan
from experiments.design.questions import CONFIDENCE, NAME_LENGTH
from experiments.models import Condition, Question, Study
from whowrote.articles.preparing import shown_texts
from whowrote.errors import Refusal, refuse_problems
from whowrote.tables.numbers import read_number

MOST_OPTIONS = 12
MOST_POINTS = 101


def freeze_around(study: Study, sheet: AnswerSheet) -> list[str]:
    """Gives a sentence for each thing that the design did not have before."""
    if sheet.values("second_article"):
        study.trial_type = "pair"
    share = _whole_number(sheet.rows[0].cells[columns.SHARE])
    if share is not None and 0 < share < 100:
        study.machine_share = share

    _take_conditions(study, sheet)
    sentences = _take_confidence(study, sheet) + _take_questions(study, sheet)

    selection = _planned_selection(study, sheet)
    full_run = full_run_of(_answer_counts(sheet), study.trials)
    if full_run != study.trials:
        sentences.append(f"The design now has the file's {full_run:,} trials per person, not {study.trials:,}.")
    if selection is None or full_run != study.trials:
        study.trials = full_run
        selection = _dealt_elsewhere(study, selection.units if selection else _units_named(study, sheet))
    freeze(study, selection, Study.State.CLOSED)
    return sentences


def _take_conditions(study: Study, sheet: AnswerSheet) -> None:
    given = dict.fromkeys(row.cells["condition"] for row in sheet.rows)
    named = [name[:NAME_LENGTH] for name in given if name]
    if set(named) - set(study.conditions.values_list("name", flat=True)):
        study.conditions.filter(name=DEFAULT_CONDITION).exclude(name__in=named).delete()
        Condition.objects.bulk_create((Condition(study=study, name=name) for name in named), ignore_conflicts=True)


def _take_confidence(study: Study, sheet: AnswerSheet) -> list[str]:
    """The results read the question of this name as a scale from 1 upwards, so nothing else may get it."""
    question = study.questions.filter(name=CONFIDENCE).first()
    points = _whole_number(sheet.rows[0].cells[columns.POINTS])

    sentences = []
    if question is None:
        if CONFIDENCE not in sheet.others:
            return []
        given = {_whole_number(cell) or 0 for cell in sheet.values(CONFIDENCE)}
        if not given or min(given) < 1 or max(given) > MOST_POINTS:
            return ["The results do not use the column confidence, since it is not a scale of 1, 2, 3 and so on."]
        question = Question(study=study, name=CONFIDENCE, label=CONFIDENCE, page="trial", kind="scale", required=False)
        if points is None or not 2 <= points <= MOST_POINTS:
            points = max(2, *given)
        sentences.append(f"Confidence is read as a scale from 1 to {points}.")

    if points is not None and 2 <= points <= MOST_POINTS and points != len(question.spec().choices):
        question.options = "\n".join(str(point) for point in range(1, points + 1))
        question.save()
    return sentences


def _take_questions(study: Study, sheet: AnswerSheet) -> list[str]:
    questions = [question.spec() for question in study.questions.all()]
    names = {question.name for question in questions}
    taken = sheet.columns_of(questions).values()

    added = []
    for column in sheet.others:
        name = question_name(column)
        if column in taken or name in names or (name != column and name in sheet.others):
            continue
        _question_for(study, sheet, column).save()
        names.add(name)
        added.append(name if name == column else f"{name} (the column {column})")
    return [f"New questions: {', '.join(added)}."] if added else []


def _question_for(study: Study, sheet: AnswerSheet, column: str) -> Question:
    """It counts as identifying, since nobody has said otherwise."""
    by_person = defaultdict(set)
    for row in sheet.rows:
        by_person[row.cells["participant"]].add(row.cells[column])
    once = all(len(own) == 1 for own in by_person.values())
    people = Counter(value for own in by_person.values() for value in own if value != MASKED and not is_empty(value))

    def can_be_shown(value: str) -> bool:
        """Options stand unmasked in the codebook and the design, and answers on a trial in the export too."""
        if value.casefold() in YES_OR_NO or (value.isdecimal() and len(value) < 3 and int(value) <= MOST_OPTIONS):
            return True
        fits_a_line = len(value) <= 30 and "|" not in value and len(value.splitlines()) == 1
        return once and people[value] >= FEWEST_ALIKE and fits_a_line

    # A question does not tell “Yes” from “yes”.
    options = list({value.casefold(): value for value in sorted(people)}.values())
    closed = 1 < len(options) <= MOST_OPTIONS and all(map(can_be_shown, people))
    return Question(
        study=study,
        name=question_name(column),
        label=question_name(column),
        page="background" if once else "trial",
        kind="choice" if closed else "text",
        options="\n".join(options) if closed else "",
        required=False,
    )


def _answer_counts(sheet: AnswerSheet) -> list[int]:
    """Of the people who may have finished."""
    counts = Counter(row.cells["participant"] for row in sheet.rows)
    unfinished = {row.cells["participant"] for row in sheet.rows if row.cells["status"].casefold() == "unfinished"}
    return [count for name, count in counts.items() if name not in unfinished]


def _articles_named(sheet: AnswerSheet) -> list[tuple[str, str]]:
    return list(dict.fromkeys((row.cells["article"], row.cells["second_article"]) for row in sheet.rows))


def _planned_selection(study: Study, sheet: AnswerSheet) -> Selection | None:
    """The draft's own selection, if it holds all the articles of the file."""
    try:
        selection = plan(study)
    except Refusal:
        return None
    planned = {(unit.text.key, unit.second.key if unit.second else "") for unit in selection.units}
    return selection if planned.issuperset(_articles_named(sheet)) else None


def _units_named(study: Study, sheet: AnswerSheet) -> list[Unit]:
    texts = {text.key: text for text in shown_texts(study.pool, split="test")}
    needed = ["article", "second_article"] if sheet.values("second_article") else ["article"]
    refuse_problems(
        [
            f"Row {row.number}: {study.pool} has no usable test article “{row.cells[column][:60]}”."
            for row in sheet.rows
            for column in needed
            if row.cells[column] not in texts
        ]
    )
    return [Unit(texts[first], texts.get(second)) for first, second in _articles_named(sheet)]


def _dealt_elsewhere(study: Study, units: list[Unit]) -> Selection:
    """With an empty deck, since these articles may not make a set for anybody new."""
    articles = {text.key for unit in units for text in unit if text}
    study.article_count = len(articles) if len(articles) > 1 else None
    strata = Counter((unit.text.is_machine, unit.generator) for unit in units)
    return Selection(units, [], Quota(study.trials, study.judgments, {}, strata))


def _whole_number(cell: str) -> int | None:
    try:
        number = read_number(cell)
    except ValueError:
        return None
    return int(number) if number.is_integer() else None
