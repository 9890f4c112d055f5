"""A file of answers, with its columns sorted into ours, the questions', and those that are left out."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from experiments.answers import columns
from experiments.answers.personal import ALL_IDENTIFIERS, IP_ADDRESS, Identifier, identifies_people, without_identifiers
from experiments.design.questions import CONFIDENCE, IMPORTED, NAME_LENGTH, Question
from whowrote.articles.models import digest_of
from whowrote.tables.reader import MISSING, File, FileTable, Row, read_table
from whowrote.tables.reading import Reading

ALIASES: dict[str, list[str]] = {name: [] for name in columns.COLUMNS} | {
    "participant": ["participant_id", "subject"],
    "article": ["article_id"],
}
NEVER_READ = {*columns.DERIVED, *columns.FULL_ONLY}
LISTED_ROWS = 10
EMPTY = {"", *(word.upper() for word in MISSING)}


@dataclass
class AnswerSheet:
    table: FileTable
    ours: dict[str, str]
    """For each of our columns that the file has, its name there."""
    rows: list[Row]
    """With our columns under our names. A column that the file lacks is empty."""
    others: list[str]
    """The columns that may hold the answers to a question."""
    personal: list[str]
    cleaned: dict[str, list[int]] = field(default_factory=dict)
    """For each of the other columns, the rows from which an id or an address was removed."""

    def values(self, column: str) -> set[str]:
        return {cell for cell in {row.cells[column] for row in self.rows} if not is_empty(cell)}

    def columns_of(self, questions: Sequence[Question]) -> dict[Question, str]:
        """The column of each question that has one. A column of the question's very name comes first."""
        by_name = {question.name: question for question in questions}
        found = {by_name[column]: column for column in self.others if column in by_name}
        for column in self.others:
            if column not in by_name and question_name(column) in by_name:
                found.setdefault(by_name[question_name(column)], column)
        return found

    def account(self, questions: Sequence[Question]) -> list[str]:
        """How the file was read, and every column that was not."""
        answered = self.columns_of(questions)
        sentences = []
        if self.personal:
            sentences.append(f"Left out, because they can identify people: {', '.join(self.personal)}.")
        for column, numbers in self.cleaned.items():
            if numbers and column in answered.values():
                sentences.append(
                    f"Removed what looks like a panel id, an e-mail address or an IP address from {column} in "
                    f"{_rows(numbers)}."
                )
        if free_text := [column for question, column in answered.items() if question.kind == "text"]:
            sentences.append(f"Stored as free text, which may still name somebody: {', '.join(free_text)}.")

        taken = [theirs for ours, theirs in self.ours.items() if ours not in NEVER_READ]
        taken += answered.values()
        sentences.append(self.table.account([*taken, *self.personal]))
        return sentences


def read_sheet(file: File, reading: Reading, questions: Sequence[Question]) -> AnswerSheet:
    table = read_table(file, ALIASES, also=[question.name for question in questions], reading=reading)
    ours = table.match(ALIASES)
    table.require(ours, "participant", "article", "answer")

    our_name = {theirs: name for name, theirs in ours.items()}
    rows = [
        Row(row.number, defaultdict(str, {our_name.get(column, column): cell for column, cell in row.cells.items()}))
        for row in table.rows
    ]
    sheet = AnswerSheet(table, ours, rows, others=[], personal=[])

    asked = {question.name for question in questions if not question.is_imported}
    for column in table.columns:
        if column in our_name:
            continue
        # What the researcher's own question asks for is theirs to keep, unless it is an IP address.
        identifiers = [IP_ADDRESS] if column in asked else ALL_IDENTIFIERS
        filled = [row.cells[column] for row in rows if not is_empty(row.cells[column])]
        if identifies_people(column, filled, identifiers):
            sheet.personal.append(column)
        else:
            sheet.others.append(column)
            sheet.cleaned[column] = _remove_identifiers(rows, column, identifiers)
    return sheet


def _remove_identifiers(rows: Sequence[Row], column: str, identifiers: Collection[Identifier]) -> list[int]:
    """Gives the numbers of the rows that it changed."""
    cleaned = {cell: without_identifiers(cell, identifiers) for cell in {row.cells[column] for row in rows}}
    changed = [row for row in rows if cleaned[row.cells[column]] != row.cells[column]]
    for row in changed:
        row.cells[column] = cleaned[row.cells[column]]
    return [row.number for row in changed]


def _rows(numbers: Sequence[int]) -> str:
    if len(numbers) == 1:
        return f"row {numbers[0]}"
    if len(numbers) <= LISTED_ROWS:
        return f"rows {', '.join(map(str, numbers))}"
    return f"{len(numbers):,} rows, of which the first is row {numbers[0]}"


def is_empty(cell: str) -> bool:
    return cell.upper() in EMPTY


def question_name(column: str) -> str:
    """A valid name for a question of any kind, and the same each time that the column comes."""
    name = "_".join(re.findall(r"[^\W_]+", column)) or digest_of(column)[:6]
    if name in (*columns.RESERVED_NAMES, CONFIDENCE) or not name[0].isalpha():
        name = IMPORTED + name
    if len(name) > NAME_LENGTH:
        name = f"{name[: NAME_LENGTH - 7].rstrip('_')}_{digest_of(column)[:6]}"
    return name
