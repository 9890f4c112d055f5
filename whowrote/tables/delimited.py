"""CSV and TSV, with the damage that a parser lets through: rows cut short, broken in two or swallowed by a quote."""

import csv
import functools
import io
import re
import statistics
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

from whowrote.errors import Refusal, refuse_problems
from whowrote.tables.header import SEARCHED_ROWS, check_header, find_header, known_names, name_rows, table_below
from whowrote.tables.reading import UnclearFile
from whowrote.tables.table import FileTable, Line

SEPARATORS = ",;\t|"
LINE_END = re.compile(r"\r\n|\r|\n")
LONE_RETURN = re.compile(r"\r(?!\n)")


def find_separator(text: str, known: set[str]) -> str:
    """The one that gives most known names, and then the one that splits most rows alike."""

    def merit(separator: str) -> tuple[int, int, int]:
        rows = islice(_parser(text[:1_000_000], separator, strict=False), SEARCHED_ROWS)
        lines = [Line(number, row) for number, row in enumerate(rows, 1) if row] or [Line(0, [])]
        widths = [len(line.cells) for line in lines]
        usual_width = statistics.mode(widths)
        alike = widths.count(usual_width) if usual_width > 1 else 0
        return max(known_names(line, known) for line in lines), alike, usual_width

    return max(SEPARATORS, key=merit)


def delimited_lines(text: str, separator: str) -> Iterator[Line]:
    number = 0
    try:
        for number, row in enumerate(_parser(text, separator, strict=True), 1):
            if any(cell.strip() for cell in row):
                yield Line(number, row)
    except csv.Error as error:
        raise _stray_quote(number + 1, str(error)) from error


def delimited_table(text: str, separator: str, lines: list[Line], known: set[str], header_row: int | None) -> FileTable:
    header = find_header(lines, known, header_row)
    check_header(header, lines, known, header_row)
    below = [line for line in lines if line.number > header.number]
    if not below:
        return FileTable([], [])

    line_end = LINE_END.search(text)
    _refuse_swallowed_rows(below, separator, line_end[0] if line_end else "\n")
    width = len(header.names) or len(below[0].cells)
    try:
        refuse_problems([_too_wide(line, width) for line in below if any(map(str.strip, line.cells[width:]))])
    except Refusal as refusal:
        raise UnclearFile(str(refusal)) from refusal
    named_width = max((place for place, name in enumerate(header.names, 1) if name), default=width)
    short = [line for line in below if len(line.cells) < named_width]
    _refuse_cut_rows(short, below, named_width, ends_in_a_row=not text.endswith(("\n", "\r")))

    for line in lines:
        line.cells[:] = [LONE_RETURN.sub("\n", cell) if "\r" in cell else cell for cell in line.cells]
    table = table_below(header, lines, known)
    if short:
        table.notes.append(f"The last cells of {name_rows([line.number for line in short])} are missing, so empty.")
    return table


def _parser(text: str, separator: str, *, strict: bool) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def _too_wide(line: Line, width: int) -> str:
    return (
        f"Row {line.number} has {len(line.cells)} cells but the header has {width}. "
        "A text that contains the separator needs quotation marks around it."
    )


def _refuse_cut_rows(short: Sequence[Line], lines: Sequence[Line], width: int, *, ends_in_a_row: bool) -> None:
    """Some programs omit a row's empty last cells, so a short row is damage only with a further sign."""
    last = lines[-1]
    if short and short[-1] is last and (ends_in_a_row or (len(short) == 1 and len(lines) > 2)):
        raise Refusal(
            f"Row {last.number}, the last, has {len(last.cells)} of {width} cells, so the file seems to be cut off. "
            "Get the whole file, or complete or delete that row."
        )
    problems = []
    for first, second in pairwise(lines):
        add_up = len(first.cells) + len(second.cells) == width + 1 and len(short) <= max(2, len(lines) / 2)
        if len(second.cells) < width and (len(second.cells) == 1 or add_up):
            problems.append(
                f"Row {second.number} has {len(second.cells)} of {width} cells, and seems to be the rest of row "
                f"{first.number}. A text that contains a line break needs quotation marks around it."
            )
    refuse_problems(problems)


def _refuse_swallowed_rows(lines: Sequence[Line], separator: str, line_end: str) -> None:
    """Two stray quotation marks make valid CSV, in which all rows between them are one cell."""

    @functools.cache
    def shapes_in(place: int) -> set[str]:
        return {_shape(line.cells[place]) for line in lines if place < len(line.cells)} - {""}

    @functools.cache
    def has_spaces(place: int) -> bool:
        return any(" " in shape for shape in shapes_in(place))

    def holds_cells(text: str, places: Sequence[int], width: int) -> bool:
        """Whether a line of a cell begins and ends with what these columns hold. Negative places count from the end."""
        if not places:
            return True
        parts = text.split(separator)
        if len(parts) <= len(places):
            return False
        found = {place % width: parts[place].strip() for place in places}
        if any(" " in part and not has_spaces(place) for place, part in found.items()):
            return False
        return any(_shape(part) in shapes_in(place) for place, part in found.items())

    for number, cells in lines:
        width = len(cells)
        for place, cell in enumerate(cells):
            if width == 1 or line_end not in cell:
                continue
            first, *middle, last = cell.split(line_end)
            before, after = range(place), range(place + 1 - width, 0)
            expected = [(first, [*after]), *((text, [*before, *after]) for text in middle if text), (last, [*before])]
            has_tabs_of_a_row = separator == "\t" and cell.count("\t") >= width - 1
            if has_tabs_of_a_row or all(holds_cells(text, places, width) for text, places in expected):
                raise _stray_quote(number, "it runs on over other rows")


def _shape(cell: str) -> str:
    """Ids such as a1 and a27 have one shape."""
    return re.sub(r"\d+", "0", cell[:100])


def _stray_quote(number: int, cause: str) -> Refusal:
    return Refusal(
        f"Row {number} has a quotation mark that is not closed or not doubled ({cause}). "
        "Mend it, or save the file as Excel. If it is the last row, the file may be cut off."
    )
