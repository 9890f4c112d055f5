"""Excel and OpenDocument workbooks: which sheets hold the table, and those sheets as one."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from whowrote.errors import Refusal
from whowrote.tables.far_cells import without_gaps
from whowrote.tables.header import SEARCHED_ROWS, Header, check_header, find_header, has_long_text, table_below
from whowrote.tables.parts import chosen_parts, count_rows, joined
from whowrote.tables.reading import Reading, UnclearFile
from whowrote.tables.table import Aliases, FileTable, Line, cell_text

CHOOSE = "Choose the sheets to read (on the command line: --sheet NAME)."


@dataclass
class Worksheet:
    name: str
    is_hidden: bool
    grid_columns: Sequence[int]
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


def workbook_table(data: bytes, aliases: Aliases, known: set[str], reading: Reading) -> FileTable:
    sheets = _filled_sheets(data, known, reading.header_row)
    parts = {}
    for sheet in _named(sheets, reading.sheet) if reading.sheet else _likeliest(sheets):
        try:
            check_header(sheet.header, sheet.lines, known, reading.header_row)
        except Refusal as refusal:
            raise UnclearFile(f"In the sheet “{sheet.name}”: {refusal}") from refusal
        part = table_below(sheet.header, sheet.lines, known, sheet.grid_columns)
        part.notes.insert(0, f"Read the sheet “{sheet.name}” ({count_rows(len(part.rows))}).")
        parts[sheet.name] = part

    table = joined(parts, aliases)
    if others := [sheet for sheet in sheets if sheet.name not in parts]:
        table.notes.append(f"Sheets left out: {', '.join(map(_describe, others))}.")
    return table


def _filled_sheets(data: bytes, known: set[str], header_row: int | None) -> list[Worksheet]:
    grid = without_gaps(data)
    book = CalamineWorkbook.from_filelike(io.BytesIO(grid.data))
    sheets = []
    for about in book.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        first_row, first_column = sheet.start or (0, 0)
        rows = zip(grid.rows[first_row:], sheet.to_python(skip_empty_area=True), strict=False)
        lines = [Line(place + 1, list(map(cell_text, row))) for place, row in rows if row.count("") < len(row)]
        if lines:
            is_hidden = about.visible != SheetVisibleEnum.Visible
            header = find_header(lines, known, header_row)
            sheets.append(Worksheet(about.name, is_hidden, grid.columns[first_column:], lines, header))
    return sheets


def _named(sheets: Sequence[Worksheet], names: Sequence[str]) -> list[Worksheet]:
    wanted = chosen_parts([sheet.name for sheet in sheets], names, "The workbook has no sheet")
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


def _describe(sheet: Worksheet) -> str:
    size = count_rows(len(sheet.lines))
    return f"“{sheet.name}” (hidden, {size})" if sheet.is_hidden else f"“{sheet.name}” ({size})"
