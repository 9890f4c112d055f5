"""A table that comes in parts: the sheets of a workbook, the files of an archive or the keys of a JSON object."""

from collections.abc import Mapping, Sequence

from whowrote.tables import limits
from whowrote.tables.reading import UnclearFile
from whowrote.tables.table import Aliases, FileTable, Row, plain, quoted

SHOWN_NAMES = 10


class RowNumber(int):
    """A row's number that names its part in messages."""

    part = ""

    def __str__(self) -> str:
        return f"{int(self)} of “{self.part}”"


def in_part(row: Row, part: str) -> Row:
    number = RowNumber(row.number)
    number.part = f"{part}/{part_of(row)}" if part_of(row) else part
    return Row(number, row.cells)


def part_of(row: Row) -> str:
    """Empty where the table is in one piece."""
    return row.number.part if isinstance(row.number, RowNumber) else ""


def joined(parts: Mapping[str, FileTable], aliases: Aliases) -> FileTable:
    """One table with the columns of all parts. What a part lacks is empty in its rows."""
    if len(parts) == 1:
        return next(iter(parts.values()))
    table = FileTable([], [], notes=_name_columns_alike(parts, aliases))
    for part in parts.values():
        table.columns += [name for name in part.columns if name not in table.columns]
        table.unnamed += [name for name in part.unnamed if name not in table.unnamed]
        table.nested |= part.nested
    table.unnamed = [name for name in table.unnamed if name not in table.columns]

    limits.check_cells(sum(len(part.rows) for part in parts.values()) * len([*table.columns, *table.unnamed]))
    empty = dict.fromkeys([*table.columns, *table.unnamed], "")
    for name, part in parts.items():
        table.rows += [in_part(Row(row.number, empty | row.cells), name) for row in part.rows]
        table.notes += part.notes
    return table


def chosen_parts(present: Sequence[str], names: Sequence[str], lacking: str) -> list[str]:
    """The parts that the researcher named, in the file's order. `lacking` begins the refusal of another name."""
    wanted = set()
    for name in names:
        alike = [name] if name in present else [each for each in present if plain(each) == plain(name)]
        if len(alike) != 1:
            raise UnclearFile(f"{lacking} “{name}” with anything in it. It has: {some_of(present)}.")
        wanted.add(alike[0])
    return [name for name in present if name in wanted]


def some_of(names: Sequence[str]) -> str:
    if len(names) <= SHOWN_NAMES:
        return quoted(names)
    return f"{quoted(names[:SHOWN_NAMES])} and {len(names) - SHOWN_NAMES:,} more"


def count_rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _name_columns_alike(parts: Mapping[str, FileTable], aliases: Aliases) -> list[str]:
    """Where one part says “text” and another “body”, they are one column."""
    notes = []
    for ours, others in aliases.items():
        found = [[name for name in (ours, *others) if name in part.columns] for part in parts.values()]
        spellings = list(dict.fromkeys(name for names in found for name in names))
        if len(spellings) < 2 or any(len(names) > 1 for names in found):
            continue
        for part, names in zip(parts.values(), found, strict=True):
            if names and names != spellings[:1]:
                part.rename(names[0], spellings[0])
        notes.append(f"Read {quoted(spellings)} as one column.")
    return notes
