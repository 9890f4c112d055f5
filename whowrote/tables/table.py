"""A user's file, and the rows of text that it is read into."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from whowrote.errors import Refusal
from whowrote.tables.writer import unguard

Aliases = Mapping[str, Sequence[str]]
"""For each of our columns, the other names that it goes by."""


class File(NamedTuple):
    name: str
    data: bytes


class Line(NamedTuple):
    """A row of a sheet or a CSV file, before its header is known."""

    number: int
    cells: list[str]


class Row(NamedTuple):
    number: int
    """As a spreadsheet counts rows."""
    cells: dict[str, str]


class TrimmedCell(str):
    """A cell that has lost white space, for the reader to whom indentation or offsets matter."""

    written = ""


@dataclass
class FileTable:
    columns: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    """Sentences on how the file was read."""
    unnamed: list[str] = field(default_factory=list)
    """Columns with nothing in the header, called by their letter. They are used only when chosen."""
    nested: set[str] = field(default_factory=set)
    """Columns in which JSON has a list or an object. Such a cell holds its JSON."""
    has_a_file_per_row: bool = False

    def account(self, used: Collection[str] | None = None) -> str:
        """How the file was read and what was left out. Without `used`, every named column counts as used."""
        taken = self.columns if used is None else used
        if unused := [name for name in [*self.columns, *self.unnamed] if name not in taken]:
            return " ".join([*self.notes, f"Columns left out: {quoted(unused)}."])
        return " ".join(self.notes)

    def match(self, aliases: Aliases, chosen: Mapping[str, str] | None = None) -> dict[str, str]:
        """Which of the file's columns holds each of ours. An empty choice means "none"."""
        found = {}
        for ours, theirs in (chosen or {}).items():
            if ours not in aliases:
                raise Refusal(f"“{ours}” is not a column that can be filled. Use {', '.join(aliases)}.")
            found[ours] = self.column_named(theirs) if theirs else ""
        for ours, others in aliases.items():
            free = [name for name in (ours, *others) if name in self.columns and name not in found.values()]
            if free and ours not in found:
                found[ours] = free[0]
        return {ours: theirs for ours, theirs in found.items() if theirs}

    def column_named(self, name: str) -> str:
        if plain(name) not in [*self.columns, *self.unnamed]:
            raise Refusal(f"The file has no column “{name}”. {self.describe()}")
        return plain(name)

    def require(self, matched: Collection[str], *needed: str) -> None:
        if missing := [name for name in needed if name not in matched]:
            raise Refusal(f"The file needs a column named {' and one named '.join(missing)}. {self.describe()}")

    def describe(self) -> str:
        """For a refusal, since a column is often missed because another sheet or header row was meant."""
        names = [name[:40] for name in [*self.columns, *self.unnamed][:30]]
        return " ".join([f"It has: {', '.join(names)}.", *self.notes])

    def rename(self, old: str, new: str) -> None:
        self.columns[self.columns.index(old)] = new
        self.nested = {new if name == old else name for name in self.nested}
        for row in self.rows:
            row.cells[new] = row.cells.pop(old)

    def values(self, column: str) -> list[str]:
        """The column's cells that are not empty."""
        return [row.cells[column] for row in self.rows if row.cells[column]]


def plain(name: str) -> str:
    """A column name without regard to case, spaces or hyphens."""
    return re.sub(r"[\s_-]+", "_", name.strip().strip("\ufeff").casefold())


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"“{excerpt(name)}”" for name in names)


def excerpt(text: str, length: int = 60) -> str:
    line = " ".join(text[: 2 * length].split())
    return line if len(line) <= length else line[:length] + "…"


def cell_text(value: object) -> str:
    """A typed cell as its author sees it: Excel holds the id 7 as 7.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool | list | dict):
        value = json.dumps(value, ensure_ascii=False, default=cell_text)
    elif isinstance(value, bytes):
        value = value.decode(errors="replace")
    # A JSON escape can hold half a surrogate pair, which no database stores.
    return "" if value is None else str(value).encode(errors="replace").decode()


def cleaned(cell: str) -> str:
    """A cell of a table, without the apostrophe that keeps it from running as a formula."""
    return _remembering(unguard(with_plain_lines(cell).strip()).strip(), unguard(cell))


def as_cell(text: str) -> str:
    return _remembering(with_plain_lines(text).strip(), text)


def as_written(cell: str) -> str:
    return cell.written if isinstance(cell, TrimmedCell) else cell


def with_plain_lines(text: str) -> str:
    return text.replace("\x00", "").replace("\r\n", "\n")


def _remembering(trimmed: str, written: str) -> str:
    if trimmed == written or not trimmed:
        return trimmed
    cell = TrimmedCell(trimmed)
    cell.written = written
    return cell
