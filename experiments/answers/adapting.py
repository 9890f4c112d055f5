"""A draft takes its design from a file of answers, and is frozen around it."""

from collections import Counter, defaultdict
from dataclasses import replace

from experiments.answers import columns
from experiments.answers.anonymising import FEWEST_ALIKE, MASKED
from experiments.answers.attributes import attribute_columns_in
from experiments.answers.finishing import full_run_of, refuse_unclear_runs
from experiments.answers.foreign import refuse_foreign_articles
from experiments.answers.rows import YES_OR_NO
from experiments.answers.sheet import AnswerSheet, is_empty, question_name
from experiments.assignment.dealing import Quota
from experiments.assignment.selection import Selection, strata_of
from experiments.design.questions import CONFIDENCE, NAME_LENGTH, Question
from experiments.design.value import DEFAULT_CONDITION, Condition, Design
from experiments.design.versions import freeze, plan
from experiments.models import Study
from experiments.trials import trial_type_for
from experiments.trials.interface import ItemTexts, TrialType
from whowrote.articles.preparing import shown_texts
from whowrote.errors import Refusal, refuse_problems
from whowrote.tables.numbers import read_number

MOST_OPTIONS = 12
MOST_POINTS = 101


def freeze_around(study: Study, sheet: AnswerSheet) -> list[str]:
    """Gives a sentence for each thing that the design did not have before."""
    design = study.design
    filled = [column for column in columns.ARTICLES if sheet.values(column)]
    design = design.with_block(trial_type=trial_type_for(filled, design.trial_type).name)
    share = _whole_number(sheet.rows[0].cells[columns.SHARE])
    if share is not None and 0 < share < 100:
        design = design.with_block(machine_share=share)

    design = _with_conditions(design, sheet)
    design, about_confidence = _with_confidence(design, sheet)
    design, about_questions = _with_questions(design, sheet, attribute_columns_in(sheet, study.pool))
    sentences = about_confidence + about_questions
    study.design = design

    selection = _planned_selection(study, sheet)
    planned = design.block.trials
    full_run = _full_run(sheet, planned)
    if full_run != planned:
        sentences.append(f"The design now has the file's {full_run:,} trials per person, not {planned:,}.")
    if selection is None or full_run != planned:
        items = selection.items if selection else _items_named(study, sheet)
        articles = {text.key for item in items for text in item}
        study.design = design.with_block(trials=full_run, article_count=len(articles) if len(articles) > 1 else None)
        # With an empty deck, since these articles may not make a set for anybody new.
        quota = Quota(full_run, design.block.judgments, {}, strata_of(items, design.trial_type))
        selection = Selection(items, [], quota)
    freeze(study, selection, Study.State.CLOSED)
    return sentences


def _with_conditions(design: Design, sheet: AnswerSheet) -> Design:
    named = dict.fromkeys(row.cells["condition"][:NAME_LENGTH] for row in sheet.rows if row.cells["condition"])
    added = [Condition(name) for name in named if name not in design.condition_names]
    if not added:
        return design
    kept = [each for each in design.conditions if each.name != DEFAULT_CONDITION or each.name in named]
    return replace(design, conditions=(*kept, *added))


def _with_confidence(design: Design, sheet: AnswerSheet) -> tuple[Design, list[str]]:
    """The results read the question of this name as a scale from 1 upwards, so nothing else may get it."""
    points = _whole_number(sheet.rows[0].cells[columns.POINTS]) or 0
    is_stated = 2 <= points <= MOST_POINTS
    if design.confidence_points:
        if not is_stated or points == design.confidence_points:
            return design, []
        questions = (replace(q, options=_scale(points)) if q.name == CONFIDENCE else q for q in design.questions)
        return replace(design, questions=tuple(questions)), []

    if CONFIDENCE not in sheet.others:
        return design, []
    given = {_whole_number(cell) or 0 for cell in sheet.values(CONFIDENCE)}
    if not given or min(given) < 1 or max(given) > MOST_POINTS:
        return design, ["The results do not use the column confidence, since it is not a scale of 1, 2, 3 and so on."]
    if not is_stated:
        points = max(2, *given)
    question = Question(CONFIDENCE, CONFIDENCE, "trial", "scale", _scale(points), required=False)
    design = replace(design, questions=(*design.questions, question))
    return design, [f"Confidence is read as a scale from 1 to {points}."]


def _scale(points: int) -> tuple[str, ...]:
    return tuple(str(point) for point in range(1, points + 1))


def _with_questions(design: Design, sheet: AnswerSheet, attributes: set[str]) -> tuple[Design, list[str]]:
    questions = {question.name: question for question in design.questions}
    taken = {*sheet.columns_of(design.questions).values(), *attributes}

    added = []
    for column in sheet.others:
        name = question_name(column)
        if column in taken or name in questions or (name != column and name in sheet.others):
            continue
        questions[name] = _question_for(sheet, column)
        added.append(name if name == column else f"{name} (the column {column})")
    sentences = [f"New questions: {', '.join(added)}."] if added else []
    return replace(design, questions=tuple(questions.values())), sentences


def _question_for(sheet: AnswerSheet, column: str) -> Question:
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
        name=question_name(column),
        label=question_name(column),
        page="background" if once else "trial",
        kind="choice" if closed else "text",
        options=tuple(options) if closed else (),
        required=False,
    )


def _full_run(sheet: AnswerSheet, planned: int) -> int:
    counts = Counter(row.cells["participant"] for row in sheet.rows)
    statuses = {
        row.cells["participant"]: row.cells["status"] for row in sheet.rows if not is_empty(row.cells["status"])
    }
    may_be_whole = [count for name, count in counts.items() if statuses.get(name, "").casefold() != "unfinished"]

    full_run = full_run_of(may_be_whole, planned)
    if full_run != planned:
        without_status = [count for name, count in counts.items() if name not in statuses]
        refuse_unclear_runs(without_status, max(may_be_whole), full_run)
    return full_run


def _keys_named(sheet: AnswerSheet, trial_type: TrialType) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(tuple(row.cells[name] for name in trial_type.article_columns) for row in sheet.rows))


def _planned_selection(study: Study, sheet: AnswerSheet) -> Selection | None:
    """The draft's own selection, if it holds all the articles of the file."""
    try:
        selection = plan(study)
    except Refusal:
        return None
    planned = {tuple(text.key for text in item) for item in selection.items}
    return selection if planned.issuperset(_keys_named(sheet, study.design.trial_type)) else None


def _items_named(study: Study, sheet: AnswerSheet) -> list[ItemTexts]:
    texts, trial_type = {text.key: text for text in shown_texts(study.pool, split="test")}, study.design.trial_type
    refuse_foreign_articles(
        sheet, trial_type.article_columns, texts, f"the id of a usable test article of {study.pool}"
    )
    refuse_problems(
        [
            f"Row {row.number}: {study.pool} has no usable test article “{row.cells[column][:60]}”."
            for row in sheet.rows
            for column in trial_type.article_columns
            if row.cells[column] not in texts
        ]
    )
    return [tuple(texts[key] for key in keys) for keys in _keys_named(sheet, trial_type)]


def _whole_number(cell: str) -> int | None:
    try:
        number = read_number(cell)
    except ValueError:
        return None
    return int(number) if number.is_integer() else None
