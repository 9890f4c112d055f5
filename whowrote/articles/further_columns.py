"""Which of a file's further columns become attributes, and under which names."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from whowrote.articles.attributes import PREFIX
from whowrote.articles.exporting import FIXED_COLUMNS
from whowrote.articles.models import NAME_LENGTH, TEXT_LENGTH
from whowrote.tables.parts import some_of
from whowrote.tables.table import FileTable

MOST_ATTRIBUTES = 100
ROW_INDEX = re.compile(r"|unnamed:_\d+(\.\d+)?|_index_level_\d+_|\.\.\.\d+")
"""What pandas and R call a column of row numbers."""


@dataclass
class FurtherColumns:
    names: dict[str, str] = field(default_factory=dict)
    """From the file's column to its attribute."""
    too_long: list[str] = field(default_factory=list)
    too_many: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, table: FileTable, taken: Collection[str]) -> "FurtherColumns":
        further = cls()
        for column in table.columns:
            if column in taken or ROW_INDEX.fullmatch(column):
                continue
            longest = max(len(row.cells[column]) for row in table.rows)
            if longest > TEXT_LENGTH or len(column) > NAME_LENGTH:
                further.too_long.append(column)
            elif longest and len(further.names) == MOST_ATTRIBUTES:
                further.too_many.append(column)
            elif longest:
                further.names[column] = _attribute_name(column, set(table.columns).difference(taken))
        return further

    def attributes(self, cells: Mapping[str, str]) -> dict[str, str]:
        return {name: str(cells[column]) for column, name in self.names.items() if cells[column]}

    def account(self) -> str:
        sentences = []
        if self.names:
            listed = (f"“{old}”" if old == new else f"“{old}” as “{new}”" for old, new in self.names.items())
            sentences.append(f"Kept as attributes: {', '.join(listed)}.")
        if self.too_long:
            sentences.append(
                f"An attribute has up to {TEXT_LENGTH:,} characters and its name {NAME_LENGTH}, which is too few "
                f"for {some_of(self.too_long)}."
            )
        if self.too_many:
            sentences.append(f"Only {MOST_ATTRIBUTES} further columns are kept.")
        return " ".join(sentences)


def _attribute_name(column: str, further: Collection[str]) -> str:
    """An export puts a prefix before an attribute that is called like one of its own columns, and this takes it off."""
    name = column.removeprefix(PREFIX)
    return name if name in FIXED_COLUMNS and name not in further else column.replace("=", "_")
