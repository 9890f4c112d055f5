"""Excel and OpenDocument workbooks: which sheets hold the table, and those sheets as one."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from whowrote.errors import Refusal
from whowrote.tables.header import SEARCHED_ROWS, Header, check_header, find_header, has_long_text, table_below
from whowrote.tables.reading import Reading, UnclearFile
from whowrote.tables.table import FileTable, Line, Row, cell_text, plain, quoted

CHOOSE = "Choose the sheets to read (on the command line: --sheet NAME)."


class RowNumber(int):
    """A row's number that names its sheet in messages."""

    sheet = ""

    def __str__(self) -> str:
        return f"{int(self)} of “{self.sheet}”"


@dataclass
class Worksheet:
    name: str
    is_hidden: bool
    first_column: int
    lines: list[Line]
    header: Header

    @property
    def columns(self) -> set[str]:
        return set(self.header.names) - {""}

    @property
    def has_rows(self) -> bool:
        return self.lines[-1].number > self.header.number

    @property
    def has_texts(self) -> bool:
        return len([line for line in self.lines[:SEARCHED_ROWS] if has_long_text(line)]) >= 2


def sheet_names(data: bytes) -> list[str]:
    return CalamineWorkbook.from_filelike(io.BytesIO(data)).sheet_names


def workbook_table(data: bytes, known: set[str], reading: Reading) -> FileTable:
    sheets = _filled_sheets(data, known, reading.header_row)
    taken = _named(sheets, reading.sheet) if reading.sheet else _likeliest(sheets)
    table = FileTable([], [], sheets=[sheet.name for sheet in taken])
    for sheet in taken:
        try:
            check_header(sheet.header, sheet.lines, known, reading.header_row)
        except Refusal as refusal:
            raise UnclearFile(f"In the sheet “{sheet.name}”: {refusal}") from refusal
        part = table_below(sheet.header, sheet.lines, known, sheet.first_column)
        table.columns += [name for name in part.columns if name not in table.columns]
        table.unnamed += [name for name in part.unnamed if name not in table.unnamed]
        table.rows += part.rows if len(taken) == 1 else [_in_sheet(row, sheet.name) for row in part.rows]
        table.notes += [f"Read the sheet “{sheet.name}” ({_count_rows(len(part.rows))}).", *part.notes]

    if len(taken) > 1:
        empty = dict.fromkeys([*table.columns, *table.unnamed], "")
        table.rows = [Row(row.number, empty | row.cells) for row in table.rows]
    if others := [sheet for sheet in sheets if sheet.name not in table.sheets]:
        table.notes.append(f"Sheets left out: {', '.join(map(_describe, others))}.")
    return table


def _filled_sheets(data: bytes, known: set[str], header_row: int | None) -> list[Worksheet]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = []
    for about in book.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        first_row, first_column = sheet.start or (0, 0)
        rows = enumerate(sheet.to_python(skip_empty_area=True), first_row + 1)
        lines = [Line(number, list(map(cell_text, row))) for number, row in rows if row.count("") < len(row)]
        if lines:
            is_hidden = about.visible != SheetVisibleEnum.Visible
            sheets.append(Worksheet(about.name, is_hidden, first_column, lines, find_header(lines, known, header_row)))
    return sheets


def _named(sheets: Sequence[Worksheet], names: Sequence[str]) -> list[Worksheet]:
    present = [sheet.name for sheet in sheets]
    wanted = set()
    for name in names:
        alike = [name] if name in present else [each for each in present if plain(each) == plain(name)]
        if len(alike) != 1:
            raise UnclearFile(f"The workbook has no sheet “{name}” with anything in it. It has: {quoted(present)}.")
        wanted.add(alike[0])
    return [sheet for sheet in sheets if sheet.name in wanted]


def _likeliest(sheets: Sequence[Worksheet]) -> list[Worksheet]:
    """The sheets with known columns or with texts. Several are one table if one has the columns of all."""
    if len(sheets) == 1:
        return list(sheets)
    tables = [sheet for sheet in sheets if sheet.has_rows]
    tables = [sheet for sheet in tables if not sheet.is_hidden] or tables
    likely = [sheet for sheet in tables if sheet.header.is_recognised or sheet.has_texts] or tables
    if len(likely) > 1:
        widest = max((sheet.columns for sheet in likely), key=len)
        if not all(sheet.columns and sheet.columns <= widest for sheet in likely):
            listed = ", ".join(map(_describe, likely))
            raise UnclearFile(f"The sheets {listed} could each be the table, and their columns differ. {CHOOSE}")
    if not likely:
        return []
    return [sheet for sheet in tables if sheet in likely or sheet.columns == likely[0].columns != set()]


def _in_sheet(row: Row, sheet: str) -> Row:
    number = RowNumber(row.number)
    number.sheet = sheet
    return Row(number, row.cells)


def _describe(sheet: Worksheet) -> str:
    size = _count_rows(len(sheet.lines))
    return f"“{sheet.name}” (hidden, {size})" if sheet.is_hidden else f"“{sheet.name}” ({size})"


def _count_rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
