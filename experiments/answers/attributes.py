"""The articles' attributes in a file of answers."""

from collections.abc import Mapping
from typing import NamedTuple

from experiments.answers import columns
from experiments.answers.sheet import AnswerSheet
from experiments.answers.table import AnswerTable
from experiments.design.items import shown_snapshots
from whowrote.articles.attributes import PREFIX, as_cell, column_names, names_among
from whowrote.articles.models import Pool
from whowrote.tables.table import plain


class AttributeColumns(NamedTuple):
    names: list[str]
    cells: Mapping[int, tuple[object, ...]]
    """By item."""

    @classmethod
    def of(cls, table: AnswerTable) -> "AttributeColumns":
        """Those of the text in `article`. A trial's further text has a column only for what can differ."""
        frozen = dict(shown_snapshots(table.study).values_list("key", "attributes"))
        shown = {pk: [frozen[key] for key in item.keys] for pk, item in table.items.items()}
        names = names_among(frozen.values())

        wanted = [(name, 0, name) for name in names]
        for place, column in enumerate(table.design.trial_type.article_columns):
            for name in names:
                if any(texts[place].get(name) != texts[0].get(name) for texts in shown.values()):
                    wanted.append((f"{column}_{name}", place, name))

        # Also those that this file lacks, so that a column is called the same in every export of the study.
        taken = [*columns.COLUMNS, *(question.name for question in table.design.questions)]
        cells = {
            pk: tuple(as_cell(texts[place].get(name, "")) for _, place, name in wanted) for pk, texts in shown.items()
        }
        return cls(column_names([column for column, _, _ in wanted], taken), cells)


def attribute_columns_in(sheet: AnswerSheet, pool: Pool) -> set[str]:
    """Those that only repeat the pool's attributes, cell for cell, as an export's do. They hold no answers."""
    of_article = dict(pool.articles.exclude(attributes={}).values_list("key", "attributes"))
    found = set()
    for name in names_among(of_article.values()):
        for article in columns.ARTICLES:
            exported = plain(name if article == "article" else f"{article}_{name}")
            for column in sheet.others:
                if column.replace(PREFIX, "") != exported.replace(PREFIX, ""):
                    continue
                if all(row.cells[column] == of_article.get(row.cells[article], {}).get(name, "") for row in sheet.rows):
                    found.add(column)
    return found
