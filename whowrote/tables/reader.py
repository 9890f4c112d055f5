"""CSV, TSV, Excel and JSON Lines as people really save them, read into rows of text."""

import csv
import io
import zipfile
from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from python_calamine import CalamineError

from whowrote.errors import Refusal
from whowrote.tables.decoding import decode
from whowrote.tables.delimited import delimited_lines, delimited_table, find_separator
from whowrote.tables.reading import AS_FOUND, Reading, UnclearFile
from whowrote.tables.records import is_json, json_records, json_table
from whowrote.tables.table import Aliases, File, FileTable, Row, plain
from whowrote.tables.workbooks import workbook_table

__all__ = ["MAX_BYTES", "MISSING", "File", "FileTable", "Reading", "Row", "plain", "read_table"]

T = TypeVar("T")

MAX_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 1000 * 2**20
MAX_ROWS = 1_000_000
MISSING = {"NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"}
"""How R, pandas, Excel and databases write an empty cell."""
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

csv.field_size_limit(MAX_BYTES)


def read_table(file: File, aliases: Aliases, also: Iterable[str] = (), *, reading: Reading = AS_FOUND) -> FileTable:
    """What `reading` leaves open is found by the column names in `aliases` and `also`, or else refused."""
    if len(file.data) > MAX_BYTES:
        raise Refusal(f"The file is larger than {MAX_BYTES // 2**20} MB. Split it into several.")
    known = {*aliases, *(name for names in aliases.values() for name in names), *map(plain, also)} - {""}
    read = _read_workbook if is_workbook(file) else _read_text
    table = read(file.data, known, reading)
    if not table.rows:
        raise Refusal(" ".join(["The file has no rows below its header.", *table.notes]))
    return table


def is_workbook(file: File) -> bool:
    return file.data.startswith((ZIP, OLD_EXCEL))


def _read_workbook(data: bytes, known: set[str], reading: Reading) -> FileTable:
    if reading.encoding:
        raise UnclearFile("A workbook has no encoding to choose. Leave the encoding out.")
    try:
        if data.startswith(ZIP):
            unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
            if unpacked > MAX_UNPACKED_BYTES:
                raise Refusal(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB. Split it.")
        table = workbook_table(data, known, reading)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise Refusal(f"The file is not a readable workbook ({error}). Save it again as Excel or CSV.") from error
    table.rows = _limited(table.rows)
    return table


def _read_text(data: bytes, known: set[str], reading: Reading) -> FileTable:
    if reading.sheet:
        raise UnclearFile("The file is not a workbook, so it has no sheets. Leave the sheet out.")
    text, encoding = decode(data, reading.encoding)
    if is_json(text):
        if reading.header_row is not None:
            raise UnclearFile("JSON has no header row. Leave the header row out.")
        table = json_table(_limited(json_records(text)))
    else:
        separator = find_separator(text, known)
        lines = _limited(delimited_lines(text, separator))
        table = delimited_table(text, separator, lines, known, reading.header_row)
    table.notes.insert(0, f"Read the file as {encoding}.")
    return table


def _limited(rows: Iterable[T]) -> list[T]:
    kept = list(islice(rows, MAX_ROWS + 2))
    if len(kept) > MAX_ROWS + 1:
        raise Refusal(f"The file has more than {MAX_ROWS:,} rows. Split it into several.")
    return kept
