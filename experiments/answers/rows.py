"""The rows of a file, checked and gathered by person."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from experiments.answers import columns
from experiments.answers.anonymising import MASKED
from experiments.answers.foreign import foreign_column, refuse_foreign_articles
from experiments.answers.sheet import AnswerSheet, is_empty
from experiments.design.items import shown_items
from experiments.design.questions import MAX_TEXT, Question
from experiments.design.versions import design_of
from experiments.models import Study, Trial
from whowrote.errors import refuse_problems
from whowrote.tables.numbers import COMMA, POINT, AmbiguousNumber, decimal_mark_of, read_number
from whowrote.tables.reader import plain

Cells = Mapping[str, str]

ANSWERS = {"human": "human", "h": "human", "machine": "machine", "m": "machine", "ai": "machine"}
STATUSES = ("finished", "excluded", "unfinished")
DEVICES = ("phone", "tablet", "desktop")
YES_OR_NO = {
    **dict.fromkeys(["yes", "y", "true", "1", "1.0", "1,0"], "yes"),
    **dict.fromkeys(["no", "n", "false", "0", "0.0", "0,0"], "no"),
}
TIMES = ("page_ms", "server_ms")
TRIAL_FLAGS = ("copied", "left_tab", "translated")
AGE_BAND = re.compile(r"\d+ (to \d+|or more)")
TOO_FAST_FOR_DECIMALS = re.compile(r"[1-9]\d?([.,])\d{3}")
"""Nobody judges a text in 12 milliseconds, so in a time the mark of 12,000 groups thousands."""


class Format(NamedTuple):
    """What a column may hold."""

    parse: Callable[[str], Any]
    wanted: str

    def fits(self, cell: str) -> bool:
        """A number that can be read in two ways is of the right kind, and has a refusal of its own."""
        try:
            self.parse(cell)
        except (ValueError, KeyError) as error:
            return isinstance(error.__cause__ or error, AmbiguousNumber)
        return True


@dataclass
class Person:
    row: int
    about: dict[str, str] = field(default_factory=dict)
    """Their condition, and their status, device and flags where the file gives them."""
    background: dict[str, Any] = field(default_factory=dict)
    trials: dict[int, Trial] = field(default_factory=dict)
    """By item, in the file's order."""

    @property
    def order_known(self) -> bool:
        return all(trial.position is not None for trial in self.trials.values())


def read_people(study: Study, sheet: AnswerSheet) -> dict[str, Person]:
    """By their id in the file. Refuses the file if any row has a problem."""
    reader = RowReader(study, sheet)
    reader.refuse_foreign_columns(sheet)

    people: dict[str, Person] = {}
    problems = []
    for row in sheet.rows:
        name = row.cells["participant"]
        try:
            if not 0 < len(name) <= 200:
                raise ValueError("the participant needs an id of at most 200 characters.")
            reader.add_row(people.setdefault(name, Person(row.number)), row.cells)
        except ValueError as problem:
            problems.append(f"Row {row.number}: {problem}")
    refuse_problems(problems)
    return people


class RowReader:
    """Its methods raise ValueError with words for the researcher."""

    def __init__(self, study: Study, sheet: AnswerSheet) -> None:
        design = design_of(study)
        self.trial_type = design.trial_type
        self.items = {item.keys: pk for pk, item in shown_items(study).items()}
        self.conditions = design.condition_names
        self.questions = sheet.columns_of(design.questions)

        numeric = [column for question, column in self.questions.items() if question.kind == "number"]
        self.decimal_marks = {column: _decimal_mark(sheet, column) for column in ("position", *TIMES, *numeric)}

        self.formats = {
            "answer": Format(lambda cell: ANSWERS[cell.casefold()], "human or machine"),
            "condition": _one_of(self.conditions),
            "status": _one_of(STATUSES),
            "device": _one_of(DEVICES),
        }
        for column in ("position", *TIMES):
            self.formats[column] = Format(partial(self._whole_number, column), "a whole number")
        for column in TRIAL_FLAGS:
            self.formats[column] = Format(lambda cell: YES_OR_NO[cell.casefold()] == "yes", "1 or 0")
        for question, column in self.questions.items():
            self.formats[column] = Format(partial(self._value, question, column), _wanted(question))

    def refuse_foreign_columns(self, sheet: AnswerSheet) -> None:
        keys = {key for item in self.items for key in item}
        refuse_foreign_articles(sheet, self.trial_type.article_columns, keys, "the id of an article in the study")

        problems = [foreign_column(sheet, column, each.fits, each.wanted) for column, each in self.formats.items()]
        if len(self.conditions) > 1 and not any(row.cells["condition"] for row in sheet.rows):
            problems.append(f"The file needs a column condition that says {' or '.join(self.conditions)}.")
        refuse_problems([problem for problem in problems if problem])

    def add_row(self, person: Person, cells: Cells) -> None:
        item = self.items.get(tuple(cells[column] for column in columns.ARTICLES if cells[column]))
        if item is None:
            raise ValueError(f"the article “{cells['article'][:60]}” is not in the study.")

        trial = self._trial(item, cells)
        _agree(person, person.about, self._about(cells))
        _agree(person, person.background, self._answers("background", cells))

        positions = {earlier.position for earlier in person.trials.values()} - {None}
        if item in person.trials or trial.position in positions:
            raise ValueError("this participant has the same article or position in an earlier row.")
        person.trials[item] = trial

    def _trial(self, item: int, cells: Cells) -> Trial:
        answer = self._cell(cells, "answer")
        if answer is None:
            raise ValueError("the answer is empty.")
        return Trial(
            item_id=item,
            response=self.trial_type.response_to(answer),
            details=self._answers("trial", cells),
            position=self._cell(cells, "position"),
            page_ms=self._cell(cells, "page_ms"),
            server_ms=self._cell(cells, "server_ms"),
            copied=self._cell(cells, "copied"),
            left_tab=self._cell(cells, "left_tab"),
            translated=self._cell(cells, "translated"),
        )

    def _about(self, cells: Cells) -> dict[str, str]:
        condition = self._cell(cells, "condition")
        if condition is None and len(self.conditions) > 1:
            raise ValueError("the condition is empty.")
        about = {
            "condition": condition or self.conditions[0],
            "status": self._cell(cells, "status"),
            "device": self._cell(cells, "device"),
            "flags": None if is_empty(cells["flags"]) else cells["flags"],
        }
        return {name: value for name, value in about.items() if value is not None}

    def _answers(self, page: str, cells: Cells) -> dict[str, Any]:
        answers = {}
        for question, column in self.questions.items():
            if question.page != page:
                continue
            value = self._cell(cells, column)
            if value is not None:
                answers[question.name] = value
        return answers

    def _value(self, question: Question, column: str, cell: str) -> Any:
        if question.page == "background" and cell == MASKED:
            return cell
        if question.name == "age" and AGE_BAND.fullmatch(cell):
            return cell
        if {value for value, _ in question.choices} == {"yes", "no"}:
            cell = YES_OR_NO.get(cell.casefold(), cell)
        return question.parse(cell, partial(read_number, decimal_mark=self.decimal_marks.get(column)))

    def _whole_number(self, column: str, cell: str) -> int:
        number = read_number(cell, self.decimal_marks[column])
        if not (0 <= number < 2**31 and number.is_integer()):
            raise ValueError(cell)
        return int(number)

    def _cell(self, cells: Cells, column: str) -> Any:
        return _read(cells[column], column, self.formats[column])


def _decimal_mark(sheet: AnswerSheet, column: str) -> str | None:
    cells = sheet.values(column)
    if mark := decimal_mark_of(cells):
        return mark
    if column in TIMES:
        grouping = {found[1] for found in map(TOO_FAST_FOR_DECIMALS.fullmatch, cells) if found}
        return ({POINT, COMMA} - grouping).pop() if len(grouping) == 1 else None
    # Our own exports never group thousands. A comma there is a spreadsheet's doing.
    is_export = {columns.SHARE, *columns.SIGNALS} <= sheet.ours.keys()
    return POINT if is_export and not any(COMMA in cell for cell in cells) else None


def _read(cell: str, column: str, expected: Format) -> Any:
    if not cell:
        return None
    try:
        return expected.parse(cell)
    except (ValueError, KeyError) as error:
        if is_empty(cell):
            return None
        number = error.__cause__ or error
        if isinstance(number, AmbiguousNumber):
            large, small = number.spelled(POINT)
            raise ValueError(
                f"{column} has “{cell}”, which may be {large} or {small}. "
                "Save the column without marks between thousands, and with fewer or more than three decimals."
            ) from None
        raise ValueError(f"{column} must be {expected.wanted}, not “{cell[:40]}”.") from None


def _one_of(options: Sequence[str]) -> Format:
    def parse(cell: str) -> str:
        return cell if cell in options else {plain(option): option for option in options}[plain(cell)]

    return Format(parse, " or ".join(options))


def _wanted(question: Question) -> str:
    if question.kind == "text":
        return f"at most {MAX_TEXT:,} characters long"
    return " or ".join(value for value, _ in question.choices) or "a number within the question's limits"


def _agree(person: Person, known: dict[str, Any], given: Mapping[str, Any]) -> None:
    for name, value in given.items():
        if known.setdefault(name, value) != value:
            raise ValueError(f"{name} differs from the same participant's row {person.row}.")
