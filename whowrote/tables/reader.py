"""CSV, TSV, Excel, JSON, Parquet and archives of them or of texts, as people really save them, read into rows."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import replace

from python_calamine import CalamineError

from whowrote.errors import Refusal
from whowrote.tables import limits
from whowrote.tables.archives import ZIP, is_archive, member_names, members, unpacked_size
from whowrote.tables.decoding import decode
from whowrote.tables.delimited import delimited_lines, delimited_table, find_separator
from whowrote.tables.limits import MAX_BYTES
from whowrote.tables.parquet import PARQUET, parquet_table
from whowrote.tables.parts import chosen_parts, count_rows, joined, some_of
from whowrote.tables.reading import AS_FOUND, Reading, UnclearFile
from whowrote.tables.records import NO_SHEETS, is_json, json_table, table_keys
from whowrote.tables.table import Aliases, File, FileTable, Row, plain
from whowrote.tables.text_files import (
    OTHER_TEXT,
    PLAIN_TEXT,
    begins_with_a_header,
    in_file,
    is_about_the_data,
    suffix_of,
    texts_table,
)
from whowrote.tables.workbooks import sheet_names, workbook_table

__all__ = ["MAX_BYTES", "MISSING", "File", "FileTable", "Reading", "Row", "plain", "read_table"]

MISSING = {"NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"}
"""How R, pandas, Excel and databases write an empty cell."""
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".parquet"}
CHOOSE_FILES = "Mend it, or choose the files to read (on the command line: --sheet NAME)."
DESCRIBED_FILES = 12

csv.field_size_limit(MAX_BYTES)


def read_table(file: File, aliases: Aliases, also: Iterable[str] = (), *, reading: Reading = AS_FOUND) -> FileTable:
    """What `reading` leaves open is found by the column names in `aliases` and `also`, or else refused."""
    if len(file.data) > limits.MAX_BYTES:
        raise Refusal(f"The file is larger than {limits.MAX_BYTES // 2**20} MB. Split it into several.")
    known = _known_names(aliases, also)
    read = _read_archive if is_archive(file) else _read_file
    table = read(file, aliases, known, reading)
    limits.check_rows(len(table.rows))
    if not table.rows:
        raise Refusal(" ".join(["The file has no rows below its header.", *table.notes]))
    return table


def part_names(file: File, aliases: Aliases) -> list[str]:
    """What `Reading.sheet` can choose among: sheets, an archive's tables, or the keys of JSON that hold tables."""
    if is_archive(file):
        return [name for name in member_names(file.data) if suffix_of(name) in TABLE_SUFFIXES][: limits.MAX_TABLES]
    if _is_workbook(file):
        return sheet_names(file.data)
    if b"{" in file.data[:100]:
        return table_keys(file.data.decode("utf-8-sig", "replace"), _known_names(aliases))
    return []


def has_an_encoding(file: File) -> bool:
    return is_archive(file) or not _is_binary(file)


def _known_names(aliases: Aliases, also: Iterable[str] = ()) -> set[str]:
    return {*aliases, *(name for names in aliases.values() for name in names), *map(plain, also)} - {""}


def _is_workbook(file: File) -> bool:
    return file.data.startswith((ZIP, OLD_EXCEL))


def _is_binary(file: File) -> bool:
    return _is_workbook(file) or file.data.startswith(PARQUET)


def _read_file(file: File, aliases: Aliases, known: set[str], reading: Reading) -> FileTable:
    if _is_workbook(file):
        return _read_workbook(file.data, aliases, known, reading)
    if not file.data.startswith(PARQUET):
        return _read_text(file.data, aliases, known, reading)
    if reading.sheet or reading.encoding or reading.header_row is not None:
        raise UnclearFile("Parquet has no sheets, header row or encoding to choose. Leave them out.")
    return parquet_table(file.data)


def _read_workbook(data: bytes, aliases: Aliases, known: set[str], reading: Reading) -> FileTable:
    if reading.encoding:
        raise UnclearFile("A workbook has no encoding to choose. Leave the encoding out.")
    if data.startswith(ZIP):
        limits.check_unpacked(unpacked_size(data))
    try:
        return workbook_table(data, aliases, known, reading)
    except CalamineError as error:
        raise Refusal(f"The file is not a readable workbook ({error}). Save it again as Excel or CSV.") from error


def _read_text(data: bytes, aliases: Aliases, known: set[str], reading: Reading) -> FileTable:
    text, encoding = decode(data, reading.encoding)
    if is_json(text):
        if reading.header_row is not None:
            raise UnclearFile("JSON has no header row. Leave the header row out.")
        table = json_table(text, aliases, known, reading.sheet)
    elif reading.sheet:
        raise UnclearFile(NO_SHEETS)
    else:
        separator = find_separator(text, known)
        lines = limits.limited(delimited_lines(text, separator))
        table = delimited_table(text, separator, lines, known, reading.header_row)
    table.notes.insert(0, f"Read the file as {encoding}.")
    return table


def _read_archive(archive: File, aliases: Aliases, known: set[str], reading: Reading) -> FileTable:
    """It is read either as tables or as a text per file."""
    everything = members(archive.data)
    files = [file for file in everything if file.data.strip() and not is_about_the_data(file.name)]
    texts: list[File] = []
    if reading.sheet:
        names = set(chosen_parts([file.name for file in files], reading.sheet, "The archive has no file"))
        tables = [file for file in files if file.name in names]
    else:
        tables, texts = _tables_or_texts(files, known)

    if texts:
        if reading.header_row is not None:
            raise UnclearFile("Files of one text have no header row. Leave the header row out.")
        table, taken = texts_table(texts, reading.encoding), {file.name for file in texts}
    elif tables:
        parts = _read_tables(tables, aliases, known, reading)
        table, taken = joined(parts, aliases), set(parts)
        if len(parts) > DESCRIBED_FILES:
            table.notes.insert(0, f"Read {len(parts):,} files ({count_rows(len(table.rows))}).")
    else:
        held = some_of([file.name for file in everything]) or "nothing"
        raise Refusal(f"There are no .txt files and no tables among the files, only {held}.")

    if others := [file.name for file in everything if file.name not in taken]:
        table.notes.append(f"Files left out: {some_of(others)}.")
    return table


def _tables_or_texts(files: Sequence[File], known: set[str]) -> tuple[list[File], list[File]]:
    """Whichever there are more of, so that neither a data set's notes nor its list of files passes for the data."""
    tables, texts = [], []
    for file in files:
        is_plain = suffix_of(file.name) in PLAIN_TEXT
        if suffix_of(file.name) in TABLE_SUFFIXES or (is_plain and begins_with_a_header(file, known)):
            tables.append(file)
        elif is_plain:
            texts.append(file)
    if not tables:
        programs = [file for file in files if suffix_of(file.name) in OTHER_TEXT]
        texts = max(texts, programs, key=len)
    return ([], texts) if len(texts) > len(tables) else (tables, [])


def _read_tables(files: Sequence[File], aliases: Aliases, known: set[str], reading: Reading) -> dict[str, FileTable]:
    if len(files) > limits.MAX_TABLES:
        raise Refusal(f"There are more than {limits.MAX_TABLES:,} tables. Import some of them at a time.")
    parts, rows, characters = {}, 0, 0
    for file in files:
        encoding = "" if _is_binary(file) else reading.encoding
        try:
            table = _read_file(file, aliases, known, replace(reading, sheet=(), encoding=encoding))
        except Refusal as refusal:
            raise in_file(file.name, refusal, "" if isinstance(refusal, UnclearFile) else CHOOSE_FILES) from refusal
        rows += len(table.rows)
        characters += sum(len(cell) for row in table.rows for cell in row.cells.values())
        limits.check_rows(rows)
        limits.check_unpacked(characters)
        if table.rows:
            parts[file.name] = table

    if not reading.sheet:
        parts = {name: table for name, table in parts.items() if known.intersection(table.columns)} or parts
    for name, table in parts.items():
        if len(parts) <= DESCRIBED_FILES:
            table.notes.insert(0, f"“{name}” has {count_rows(len(table.rows))}.")
        else:
            table.notes = [f"In “{name}”: {note}" for note in table.notes if "left out" in note.casefold()]
    return parts
