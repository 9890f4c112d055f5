"""Answers that were collected elsewhere, or exported from another study."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils.crypto import salted_hmac

from experiments import columns
from experiments.anonymising import FEWEST_ALIKE, MASKED
from experiments.assignment import Quota
from experiments.defaults import DEFAULT_CONDITION
from experiments.design import design_of, freeze, plan
from experiments.exclusions import FLAGS
from experiments.export import shown_items
from experiments.models import Cell, Condition, Participant, Question, Study, Trial
from experiments.places import settle_state
from experiments.questions import Spec
from experiments.selection import Selection, Unit
from whowrote.articles.preparing import shown_texts
from whowrote.errors import Refusal, refuse_problems
from whowrote.tables.reader import MISSING, File, Row, Table, parse_number, plain, read_table
from whowrote.tables.reading import AS_FOUND, Reading

ALIASES: dict[str, list[str]] = {name: [] for name in columns.COLUMNS} | {
    "participant": ["participant_id", "subject"],
    "article": ["article_id"],
}
ANSWERS = {"human": "human", "h": "human", "machine": "machine", "m": "machine", "ai": "machine"}
STATUSES = ("finished", "excluded", "unfinished")
YES_OR_NO = dict.fromkeys(["yes", "y", "true", "1"], "yes") | dict.fromkeys(["no", "n", "false", "0"], "no")
AGE_BAND = re.compile(r"\d+ (to \d+|or more)")
MOST_OPTIONS = 12


@dataclass
class Person:
    row: int
    about: dict[str, Any] = field(default_factory=dict)
    """Whatever must be the same in all of their rows."""
    trials: dict[int, Trial] = field(default_factory=dict)


@transaction.atomic
def import_responses(study: Study, file: File, reading: Reading = AS_FOUND) -> str:
    """All or nothing. A draft is frozen around the file, and stays closed."""
    study.lock()
    study.refresh_from_db()
    table = read_table(file, ALIASES, also=study.questions.values_list("name", flat=True), reading=reading)
    matched = table.match(ALIASES)
    table.require(matched, "participant", "article", "answer")
    names = {theirs: ours for ours, theirs in matched.items()}
    rows = [
        Row(number, defaultdict(str, {names.get(k, k): v for k, v in cells.items()})) for number, cells in table.rows
    ]
    if columns.MARK in matched and study.purpose == Study.Purpose.REAL:
        raise Refusal("This file comes from a rehearsal. Simulated answers cannot enter a real study.")
    if study.is_draft:
        _freeze_around(study, table, rows, [name for name in table.columns if name not in names])
    design = design_of(study)
    added, repeats = _store(study, _people(study, rows, design.questions))
    unused = set(table.columns) - names.keys() - {question.name for question in design.questions}
    answers = Trial.objects.filter(participant__study=study, position__isnull=False).exclude(answer="")
    share = 100 - 100 * answers.filter(item__text__source="human").count() / answers.count()
    skewed = not design.pairs and abs(share - study.machine_share) > 5
    return (
        f"Added {sum(len(person.trials) for person in added):,} answers from {len(added):,} participants to {study}."
        + (f" {repeats:,} participants were there already." if repeats else "")
        + (
            f" {share:.0f}% of its answers are on machine articles, and results are weighted to the design's "
            f"{study.machine_share}%."
        )
        * skewed
        + (f" The study has no question for these columns: {', '.join(sorted(unused))}." if unused else "")
        + f" {table.account()}"
    )


def _freeze_around(study: Study, table: Table, rows: Sequence[Row], other_columns: Sequence[str]) -> None:
    if any(row.cells["second_article"] for row in rows):
        study.trial_type = "pair"
    if (share := rows[0].cells[columns.SHARE]).isdecimal() and 0 < int(share) < 100:
        study.machine_share = int(share)
    if re.fullmatch(r"[2-9]|[1-9]\d|10[01]", points := rows[0].cells[columns.POINTS]):
        for question in study.questions.filter(name="confidence"):
            if len(question.spec().choices) != int(points):
                question.options = "\n".join(str(point) for point in range(1, int(points) + 1))
                question.save()
    named = dict.fromkeys(name for row in rows if (name := row.cells["condition"][:60]))
    if named.keys() - set(study.conditions.values_list("name", flat=True)):
        study.conditions.filter(name=DEFAULT_CONDITION).exclude(name__in=named).delete()
        Condition.objects.bulk_create((Condition(study=study, name=name) for name in named), ignore_conflicts=True)
    known = set(study.questions.values_list("name", flat=True))
    Question.objects.bulk_create(
        _question(study, name, rows) for name in other_columns if name not in known and len(name) <= 60
    )

    wanted = dict.fromkeys((row.cells["article"], row.cells["second_article"]) for row in rows)
    try:
        selection = plan(study)
    except Refusal:
        selection = None
    if not selection or wanted.keys() - {(u.text.key, u.second.key if u.second else "") for u in selection.units}:
        selection = _selection_of(study, rows, list(wanted))
    freeze(study, selection, Study.State.CLOSED)


def _question(study: Study, name: str, rows: Sequence[Row]) -> Question:
    """A column that the design lacks. It counts as identifying, since nobody has said otherwise."""
    by_person = defaultdict(set)
    for row in rows:
        by_person[row.cells["participant"]].add(row.cells[name])
    people = Counter(value for own in by_person.values() for value in own - {"", MASKED} - MISSING)
    values = sorted(people)
    once = all(len(own) == 1 for own in by_person.values())

    def can_be_shown(value: str) -> bool:
        """Options stand unmasked in the codebook and the design, and answers on a trial in the export too."""
        common = once and people[value] >= FEWEST_ALIKE and len(value) <= 30 and not {"|", "\n"} & set(value)
        return (
            common
            or value.casefold() in YES_OR_NO
            or (value.isdecimal() and len(value) < 3 and int(value) <= MOST_OPTIONS)
        )

    closed = 1 < len(values) <= MOST_OPTIONS and all(map(can_be_shown, values))
    return Question(
        study=study,
        name=name,
        label=name,
        page="background" if once else "trial",
        kind="choice" if closed else "text",
        options="\n".join(values) if closed else "",
        required=False,
    )


def _selection_of(study: Study, rows: Sequence[Row], wanted: Sequence[tuple[str, str]]) -> Selection:
    """The articles that the file names, where the study's own selection does not hold them all."""
    texts = {text.key: text for text in shown_texts(study.pool, split="test")}
    refuse_problems(
        [
            f"Row {row.number}: {study.pool} has no usable test article “{key[:60]}”."
            for row in rows
            for key in (row.cells["article"], row.cells["second_article"] or row.cells["article"])[
                : 1 + bool(row.cells["second_article"])
            ]
            if key not in texts
        ]
    )
    units = [Unit(texts[first], texts.get(second)) for first, second in wanted]
    study.trials = max(Counter(row.cells["participant"] for row in rows).values())
    study.article_count = len({text.key for unit in units for text in unit if text})
    strata = Counter((unit.text.is_machine, unit.generator) for unit in units)
    # An empty deck: these articles were dealt out elsewhere, and may not make a set for anybody new.
    return Selection(units, [], Quota(study.trials, study.judgments, {}, strata))


def _people(study: Study, rows: Sequence[Row], questions: Sequence[Spec]) -> dict[str, Person]:
    items = {(shown.article, shown.second_article or ""): pk for pk, shown in shown_items(study).items()}
    practice = set(study.items.filter(practice=True).values_list("pk", flat=True))
    conditions = list(design_of(study).conditions)
    people: dict[str, Person] = {}
    problems = []
    for number, cells in rows:
        try:
            if not 0 < len(cells["participant"]) <= 200:
                raise ValueError("the participant needs an id of at most 200 characters.")
            item = items.get((cells["article"], cells["second_article"]))
            if item is None or item in practice:
                raise ValueError(f"the article “{cells['article'][:60]}” is not in the study.")
            person = people.setdefault(cells["participant"], Person(number))
            _add_row(person, item, cells, questions, conditions)
        except ValueError as problem:
            problems.append(f"Row {number}: {problem}")
    refuse_problems(problems)
    return people


def _add_row(
    person: Person, item: int, cells: Mapping[str, str], questions: Sequence[Spec], conditions: list[str]
) -> None:
    def read(name: str, parse: Callable[[str], Any], wanted: str) -> Any:
        try:
            return parse(cells[name]) if cells[name] else None
        except (ValueError, KeyError):
            if cells[name].upper() in map(str.upper, MISSING):
                return None
            raise ValueError(f"{name} must be {wanted}, not “{cells[name][:40]}”.") from None

    def one_of(name: str, options: Sequence[str]) -> Any:
        spelled = {plain(option): option for option in options} | {option: option for option in options}
        return read(name, lambda cell: spelled.get(cell) or spelled[plain(cell)], " or ".join(options))

    answers: dict[str, dict[str, Any]] = {"trial": {}, "background": {}}
    for question in questions:
        wanted = " or ".join(value for value, _ in question.choices) or "a number within the question's limits"
        if (value := read(question.name, lambda cell, q=question: _value(q, cell), wanted)) is not None:  # type: ignore[misc]
            answers[question.page][question.name] = value
    answer = read("answer", lambda cell: ANSWERS[cell.casefold()], "human or machine")
    condition = one_of("condition", conditions) or (conditions[0] if len(conditions) == 1 else None)
    if not answer or not condition:
        raise ValueError(f"the {'condition' if answer else 'answer'} is empty.")
    about = {
        "condition": condition,
        "status": one_of("status", STATUSES),
        "device": one_of("device", ["phone", "tablet", "desktop"]),
    }
    for name, value in (about | {"flags": cells["flags"] or None} | answers["background"]).items():
        if value is not None and person.about.setdefault(name, value) != value:
            raise ValueError(f"{name} differs from the same participant's row {person.row}.")
    position = read("position", _whole_number, "a whole number")
    if item in person.trials or (position is not None and any(t.position == position for t in person.trials.values())):
        raise ValueError("this participant has the same article or position in an earlier row.")
    signals = {name: read(name, _whole_number, "a whole number") for name in columns.SIGNALS[:2]}
    signals |= {name: read(name, lambda c: YES_OR_NO[c.casefold()] == "yes", "1 or 0") for name in columns.SIGNALS[2:]}
    person.trials[item] = Trial(item_id=item, position=position, answer=answer, details=answers["trial"], **signals)


def _value(question: Spec, cell: str) -> Any:
    if cell == MASKED or (question.name == "age" and AGE_BAND.fullmatch(cell)):
        return cell
    if {value for value, _ in question.choices} == {"yes", "no"}:
        cell = YES_OR_NO.get(cell.casefold(), cell)
    return question.parse(cell)


def _whole_number(cell: str) -> int:
    number = parse_number(cell)
    if not (0 <= number < 2**31 and number.is_integer()):
        raise ValueError(cell)
    return int(number)


def _store(study: Study, people: Mapping[str, Person]) -> tuple[list[Person], int]:
    stored: dict[str, dict[int | None, str]] = defaultdict(dict)
    earlier = Trial.objects.filter(participant__study=study, position__isnull=False).exclude(answer="")
    for name, pseudonym, item, answer in earlier.values_list(
        "participant__imported_as", "participant__pseudonym", "item", "answer"
    ):
        stored[name][item] = stored[pseudonym][item] = answer
    stored |= {name: stored[key] for name in people if (key := _imported_as(name)) in stored}
    refuse_problems(
        [
            f"Row {person.row}: the study has “{name[:60]}” already, with other answers."
            for name, person in people.items()
            if name in stored and {i: t.answer for i, t in person.trials.items()} != stored[name]
        ]
    )
    new = {name: person for name, person in people.items() if name not in stored}
    conditions = {condition.name: condition for condition in study.conditions.all()}
    machine = set(study.items.exclude(text__source="human").values_list("pk", flat=True))
    participants = [_participant(study, name, person, conditions, machine) for name, person in new.items()]
    Participant.objects.bulk_create(participants, batch_size=500)
    finished: Counter[tuple[int, int]] = Counter()
    for participant, person in zip(participants, new.values(), strict=True):
        for step, trial in enumerate(sorted(person.trials.values(), key=lambda trial: trial.position or 0), 1):
            trial.participant, trial.step = participant, step
            if not participant.order_known:
                trial.position = step
            finished[participant.condition_id, trial.item_id or 0] += participant.is_counted
    Trial.objects.bulk_create((trial for person in new.values() for trial in person.trials.values()), batch_size=1000)
    for (condition, item), count in finished.items():
        Cell.objects.filter(condition=condition, item=item).update(finished=F("finished") + count)
    settle_state(study)
    return list(new.values()), len(people) - len(new)


def _imported_as(name: str) -> str:
    """Enough to know a repeated import. The id itself may be a panel's, and is not kept."""
    return salted_hmac("imported", name, algorithm="sha256").hexdigest()


def _participant(
    study: Study, name: str, person: Person, conditions: Mapping[str, Condition], machine: set[int]
) -> Participant:
    about = dict(person.about)
    status = about.pop("status", "finished")
    # Any other id may be a panel's, so it gets a pseudonym. Ours is one already.
    pseudonym = {"pseudonym": name} if re.fullmatch(r"p[0-9a-f]{12}", name) else {}
    return Participant(
        study=study,
        imported_as=_imported_as(name),
        condition=conditions[about.pop("condition")],
        device=about.pop("device", ""),
        flags=[flag for flag in about.pop("flags", "").split() if flag in FLAGS],
        background=about,
        order_known=all(trial.position is not None for trial in person.trials.values()),
        machine_trials=len(machine & person.trials.keys()),
        stage=Participant.Stage.END,
        state=Participant.State.RUNNING if status == "unfinished" else Participant.State.FINISHED,
        excluded=status == "excluded",
        ruling=Participant.Ruling.EXCLUDE if status == "excluded" else "",
        ruling_reason="Excluded in the imported file." if status == "excluded" else "",
        **pseudonym,
    )
