"""Closing the gaps in a workbook with a stray far cell.

calamine takes memory for every cell between a sheet's first and its last. One in the far corner asks for 500 GB.
"""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from whowrote.tables import limits
from whowrote.tables.archives import ZIP, open_zip, read_entry
from whowrote.tables.header import column_letters

FILLED_CELL = re.compile(rb"""(<(?:\w+:)?c(?:\s[^<>]*?)?\sr=["'])([A-Z]{1,3})(\d{1,9})(?=["'][^<>]*(?<!/)>)""")
HARMLESS_SPAN = 2_000_000


@dataclass(frozen=True)
class Grid:
    """A workbook to read, and where its rows and columns stand in the user's. Both count from 0."""

    data: bytes
    rows: Sequence[int] = range(2**31)
    columns: Sequence[int] = range(2**31)


def without_gaps(data: bytes) -> Grid:
    if not data.startswith(ZIP):
        return Grid(data)
    book = open_zip(data)
    sheets = [entry for entry in book.infolist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", entry.filename)]
    rows: set[int] = set()
    columns: set[bytes] = set()
    for entry in sheets:
        for cell in FILLED_CELL.finditer(read_entry(book, entry)):
            columns.add(cell[2])
            rows.add(int(cell[3]))
    places = {letters: _place(letters) for letters in sorted(columns, key=_place)}

    filled = len(rows) * len(columns)
    limits.check_cells(filled)
    if max(rows, default=0) * (max(places.values(), default=0) + 1) <= max(HARMLESS_SPAN, 2 * filled):
        return Grid(data)

    new_rows = {number: new for new, number in enumerate(sorted(rows), 1)}
    new_columns = {letters: column_letters(new).upper().encode() for new, letters in enumerate(places)}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as closed:
        for entry in book.infolist():
            content = read_entry(book, entry)
            closed.writestr(entry.filename, _moved(content, new_rows, new_columns) if entry in sheets else content)
    return Grid(packed.getvalue(), [number - 1 for number in new_rows], list(places.values()))


def _moved(sheet: bytes, rows: Mapping[int, int], columns: Mapping[bytes, bytes]) -> bytes:
    return FILLED_CELL.sub(lambda cell: b"%s%s%d" % (cell[1], columns[cell[2]], rows[int(cell[3])]), sheet)


def _place(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1
