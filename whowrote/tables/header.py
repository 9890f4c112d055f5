"""Finding the row that names the columns, and reading the rows below it."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from whowrote.tables.reading import UnclearFile
from whowrote.tables.table import FileTable, Line, Row, cleaned, excerpt, plain

SEARCHED_ROWS = 30
LONGEST_NAME = 100
LONG_TEXT = 200
NUMBER = re.compile(r"-?[\d.,]+")
CHOOSE = "Give the header row, or 0 if there is none (on the command line: --header-row NUMBER)."


@dataclass(frozen=True)
class Header:
    number: int = 0
    """0 if there is no header."""
    names: tuple[str, ...] = ()
    is_recognised: bool = False
    """Its names are ones that the importer knows, so it is not only the likeliest row."""


def find_header(lines: Sequence[Line], known: set[str], chosen: int | None) -> Header:
    """The row with most known names, or else the first that reads as names and is as wide as the table."""
    if chosen == 0 or not lines:
        return Header()
    top = lines[:SEARCHED_ROWS]
    usual_width = statistics.median_low(len(_filled(line)) for line in top)

    def recognised(line: Line) -> int:
        # One known word among others proves little: it may be a value, such as “human”.
        count = known_names(line, known)
        return count if count >= 2 or count == len(_filled(line)) >= usual_width else 0

    def merit(line: Line) -> tuple[int, bool, int]:
        return recognised(line), _reads_as_names(line, known), min(len(_filled(line)), usual_width)

    if chosen:
        best = next((line for line in lines if line.number == chosen), Line(chosen, []))
    else:
        best = max(top, key=merit)
        if not recognised(best) and not _reads_as_names(best, known):
            return Header()
    return Header(best.number, tuple(map(plain, best.cells)), recognised(best) > 0)


def check_header(header: Header, lines: Sequence[Line], known: set[str], chosen: int | None) -> None:
    if chosen and not header.names:
        raise UnclearFile(f"Row {chosen} is empty, so it cannot be the header. {CHOOSE}")
    if twice := [name for name, count in Counter(header.names).items() if count > 1 and name]:
        raise UnclearFile(
            f"The column “{excerpt(twice[0])}” appears more than once in row {header.number}. Rename or remove one."
        )
    if chosen is not None:
        return
    width = len([name for name in header.names if name])
    for line in lines[:SEARCHED_ROWS]:
        is_data = has_long_text(line) if header.is_recognised else not _reads_as_names(line, known)
        if line.number < header.number and len(_filled(line)) >= width and is_data:
            raise UnclearFile(
                f"Row {header.number} looks like the header, but row {line.number} above it looks like data. {CHOOSE}"
            )


def table_below(header: Header, lines: Sequence[Line], known: set[str], grid: Sequence[int] = ()) -> FileTable:
    """`grid` says in which of a sheet's columns each cell stands, where that is not its place in the line."""
    below = [line for line in lines if line.number > header.number]
    places = {place: name for place, name in enumerate(header.names) if name}
    columns = list(places.values())
    nameless = {place for line in below for place, cell in enumerate(line.cells) if cell and place not in places}
    unnamed = []
    for place in sorted(nameless):
        name = f"column_{column_letters(grid[place] if grid else place)}"
        while name in columns:
            name += "_"
        places[place] = name
        unnamed.append(name)
    if not header.number:
        columns, unnamed = unnamed, []

    wanted = [*columns, *known.intersection(unnamed)]
    rows, repeats = [], []
    for line in below:
        cells = {name: cleaned(line.cells[place]) if place < len(line.cells) else "" for place, name in places.items()}
        if all(plain(cells[name][:LONG_TEXT]) == name for name in columns):
            repeats.append(line.number)
        elif any(cells[name] for name in wanted):
            rows.append(Row(line.number, cells))

    notes = [f"The header is row {header.number}." if header.number else "No row is a header."]
    if above := [line for line in lines if line.number < header.number]:
        start = excerpt(" ".join(_filled(above[0])))
        notes.append(f"Left out above the header: {name_rows([line.number for line in above])} (“{start}”).")
    if repeats:
        notes.append(f"Left out as repeats of the header: {name_rows(repeats)}.")
    return FileTable(columns, rows, notes, unnamed)


def name_rows(numbers: Sequence[int]) -> str:
    if len(numbers) == 1:
        return f"row {numbers[0]}"
    if len(numbers) > 10:
        return f"{len(numbers):,} rows from {numbers[0]} to {numbers[-1]}"
    return f"rows {', '.join(map(str, numbers))}"


def known_names(line: Line, known: set[str]) -> int:
    return len(known.intersection(map(plain, line.cells)))


def has_long_text(line: Line) -> bool:
    return any(len(cell) > LONG_TEXT for cell in line.cells)


def _reads_as_names(line: Line, known: set[str]) -> bool:
    cells = _filled(line)
    if any(len(cell) > LONGEST_NAME or (" " in cell and cell.endswith((".", "!"))) for cell in cells):
        return False
    return known_names(line, known) > 0 or not any(NUMBER.fullmatch(cell) for cell in cells)


def _filled(line: Line) -> list[str]:
    return [cell.strip() for cell in line.cells if cell.strip()]


def column_letters(place: int) -> str:
    """As a spreadsheet names its columns: a to z, and then aa."""
    rest, last = divmod(place, 26)
    return (column_letters(rest - 1) if rest else "") + ascii_lowercase[last]
