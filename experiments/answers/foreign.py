"""Columns that have one of our names, but none of the values that go with it."""

from collections.abc import Callable, Collection, Iterable

from experiments.answers import columns
from experiments.answers.sheet import AnswerSheet, is_empty
from whowrote.errors import refuse_problems
from whowrote.tables.table import quoted

NEEDED = {"answer", *columns.ARTICLES}
SHOWN_VALUES = 4


def foreign_column(sheet: AnswerSheet, column: str, fits: Callable[[str], bool], wanted: str) -> str | None:
    """The cause and the remedy, to be said once in place of a problem for every row."""
    cells = [row.cells[column] for row in sheet.rows if not is_empty(row.cells[column])]
    values = list(dict.fromkeys(cells))
    if len(cells) < 2 or any(map(fits, values)):
        return None

    name = sheet.ours.get(column, column)
    examples = quoted(values[:SHOWN_VALUES]) + (" and more" if len(values) > SHOWN_VALUES else "")
    cause = f"The column “{name}” holds {examples}, but each value must be {wanted}."
    if column in NEEDED:
        return f"{cause} Replace its values, or give that name to the column that has them."
    return f"{cause} Replace its values. If it means something else, delete it or rename it, say to other_{name}."


def refuse_foreign_articles(sheet: AnswerSheet, names: Iterable[str], keys: Collection[str], wanted: str) -> None:
    problems = [foreign_column(sheet, column, lambda cell: cell in keys, wanted) for column in names]
    refuse_problems([problem for problem in problems if problem])
