"""CSV, TSV, Excel and JSON Lines as people really save them, read into rows of text."""

import csv
import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import chardet
from python_calamine import CalamineError, CalamineWorkbook

from whowrote.errors import Refusal, refuse_problems
from whowrote.tables.reading import AS_FOUND, Reading
from whowrote.tables.writer import unguard

MAX_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 1000 * 2**20
MAX_ROWS = 1_000_000
MISSING = {"NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"}
"""How R, pandas, Excel and databases write an empty cell."""
HEADER_SEARCH_ROWS = 30
SEPARATORS = ",;\t|"
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

csv.field_size_limit(MAX_BYTES)

Aliases = Mapping[str, Sequence[str]]
"""For each of our columns, the other names that it goes by."""


class File(NamedTuple):
    name: str
    data: bytes


class Row(NamedTuple):
    number: int
    """As a spreadsheet counts rows."""
    cells: dict[str, str]


@dataclass
class Table:
    columns: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)

    def account(self, used: Collection[str] | None = None) -> str:
        """How the file was read and what was left out. With `used`, the other columns are named as left out."""
        unused = [] if used is None else [name for name in self.columns if name not in used]
        if unused:
            return " ".join([*self.notes, f"Columns left out: {', '.join(unused)}."])
        return " ".join(self.notes)

    def match(self, aliases: Aliases, chosen: Mapping[str, str] | None = None) -> dict[str, str]:
        """Which of the file's columns holds each of ours. An empty choice means "none"."""
        found = {}
        for ours, theirs in (chosen or {}).items():
            if ours not in aliases:
                raise Refusal(f"“{ours}” is not a column that can be filled. Use {', '.join(aliases)}.")
            if theirs and plain(theirs) not in self.columns:
                raise Refusal(f"The file has no column “{theirs}”. It has: {', '.join(self.columns)}.")
            found[ours] = plain(theirs)
        for ours, others in aliases.items():
            free = [name for name in (ours, *others) if name in self.columns and name not in found.values()]
            if free and ours not in found:
                found[ours] = free[0]
        return {ours: theirs for ours, theirs in found.items() if theirs}

    def require(self, matched: Collection[str], *needed: str) -> None:
        if missing := [name for name in needed if name not in matched]:
            raise Refusal(
                f"The file needs a column named {' and one named '.join(missing)}. "
                f"It has: {', '.join(name[:40] for name in self.columns[:30])}."
            )


def plain(name: str) -> str:
    """A column name without regard to case, spaces or hyphens."""
    return re.sub(r"[\s_-]+", "_", name.strip().strip("\ufeff").casefold())


def read_table(file: File, aliases: Aliases, also: Iterable[str] = (), *, reading: Reading = AS_FOUND) -> Table:
    """The header is the first row that holds the most names from `aliases` and `also`."""
    if len(file.data) > MAX_BYTES:
        raise Refusal(f"The file is larger than {MAX_BYTES // 2**20} MB. Split it into several.")
    known = {*aliases, *(name for names in aliases.values() for name in names), *map(plain, also)} - {""}
    if file.data.startswith((ZIP, OLD_EXCEL)):
        sheet, grid = _workbook_grid(file.data, known, reading.sheet)
        table = _table(grid, known, reading.header_row)
        table.notes.insert(0, f"Read the sheet “{sheet}”.")
    else:
        text, encoding = _decode(file.data, reading.encoding)
        if re.match(r'\s*\[?\s*\{\s*"', text):
            table = _json_table(text)
        else:
            table = _table(_csv_grid(text, known), known, reading.header_row)
        table.notes.insert(0, f"Read the file as {encoding}.")
    if not table.rows:
        raise Refusal("The file has no rows below its header.")
    return table


def parse_number(cell: str) -> float:
    """A number with a decimal point or comma, or a percentage. Never one with grouped thousands."""
    text = cell.replace(",", ".").replace("−", "-").strip()
    return float(text.removesuffix("%")) / 100 if text.endswith("%") else float(text)


def _decode(data: bytes, encoding: str) -> tuple[str, str]:
    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    found = chardet.detect(data, encoding_era=eras, max_bytes=MAX_BYTES, no_match_encoding=None)
    encoding = encoding or found["encoding"] or ""
    try:
        return data.decode(encoding), encoding
    except (LookupError, UnicodeError) as error:
        raise Refusal("This is not a table, or it is damaged. Save it as CSV, Excel or JSON Lines.") from error


def _header(grid: Sequence[Sequence[str]], known: set[str]) -> tuple[tuple[int, int], int]:
    """How good the best header among the first rows is, and its index."""
    merits = [(len(known & set(map(plain, row))), sum(bool(cell.strip()) for cell in row)) for row in grid]
    if not merits:
        return (0, 0), 0
    best = max(merits, key=lambda merit: (merit[0], merit[1] > 0))
    # One known word proves little: it may be a value, such as “human”, below a header as wide as its row.
    if best[0] < 2:
        best = next((merit for merit in merits if merit[1] >= max(2, best[1])), best)
    return best, merits.index(best)


def _csv_grid(text: str, known: set[str]) -> Iterator[list[str]]:
    def merit(separator: str) -> tuple[int, int]:
        rows = csv.reader(io.StringIO(text[:1_000_000], newline=None), delimiter=separator, skipinitialspace=True)
        return _header(list(islice(rows, HEADER_SEARCH_ROWS)), known)[0]

    separator = max(SEPARATORS, key=merit)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for row in reader:
            if separator == "\t" and row[1:] and any("\n" in cell and cell.count("\t") >= len(row) - 1 for cell in row):
                raise csv.Error("it runs on over other rows")
            number += 1
            yield row
    except csv.Error as error:
        raise Refusal(
            f"Row {number + 1} has a quotation mark that is not closed or not doubled ({error}). "
            "Mend it, or save the file as Excel."
        ) from error


def _workbook_grid(data: bytes, known: set[str], chosen: Sequence[str]) -> tuple[str, Iterator[list[str]]]:
    try:
        if data.startswith(ZIP):
            unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
            if unpacked > MAX_UNPACKED_BYTES:
                raise Refusal(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB. Split it.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise Refusal(f"The file is not a readable workbook ({error}). Save it again as Excel or CSV.") from error
    merits = {
        name: _header([list(map(_text, row)) for row in grid[:HEADER_SEARCH_ROWS]], known)[0][0]
        for name, grid in sheets.items()
        if grid and (name in chosen or not chosen)
    }
    best = [name for name, merit in merits.items() if merit == max(merits.values())]
    if len(best) > 1:
        raise Refusal(f"The sheets {' and '.join(best)} all look like the table. Save one sheet per file.")
    return "".join(best), (list(map(_text, row)) for name in best for row in sheets[name])


def _table(grid: Iterator[list[str]], known: set[str], header_row: int | None) -> Table:
    lines = _limited(grid)
    start = header_row - 1 if header_row else _header(lines[:HEADER_SEARCH_ROWS], known)[1]
    header = [plain(name) for name in lines[start]] if start < len(lines) else []
    if twice := [name for name, count in Counter(header).items() if count > 1 and name]:
        raise Refusal(f"The column “{twice[0]}” appears more than once. Rename or remove one.")
    rows, problems = [], []
    for number, line in enumerate(lines[start + 1 :], start + 2):
        cells = [_clean(cell) for cell in line]
        if not any(cells) or (plain(cells[0][:200]) == header[0] and list(map(plain, cells)) == header):
            continue
        if any(cells[len(header) :]):
            problems.append(
                f"Row {number} has {len(cells)} cells but the header has {len(header)}. "
                "A text that contains the separator needs quotation marks around it."
            )
        cells += [""] * (len(header) - len(cells))
        rows.append(Row(number, {name: cell for name, cell in zip(header, cells, strict=False) if name}))
    refuse_problems(problems)
    return Table([name for name in header if name], rows, [f"The header is row {start + 1}."])


def _json_table(text: str) -> Table:
    if text.lstrip().startswith("["):
        records = list(enumerate(_limited(iter(_json(text, "The file"))), 1))
    else:
        lines = enumerate(_limited(io.StringIO(text, newline=None)), 1)
        records = [(number, _json(line, f"Line {number}")) for number, line in lines if line.strip()]
    refuse_problems([f"Row {number} is not a JSON object." for number, r in records if not isinstance(r, dict)])
    rows = [Row(number, {plain(k): _clean(_text(v)) for k, v in record.items()}) for number, record in records]
    columns = list(dict.fromkeys(name for row in rows for name in row.cells))
    return Table(columns, [Row(row.number, dict.fromkeys(columns, "") | row.cells) for row in rows])


def _json(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{where} is not valid JSON: {error}.") from error


def _limited(rows: Iterator) -> list:
    kept = list(islice(rows, MAX_ROWS + 2))
    if len(kept) > MAX_ROWS + 1:
        raise Refusal(f"The file has more than {MAX_ROWS:,} rows. Split it into several.")
    return kept


def _text(value: object) -> str:
    """A typed cell as its author sees it: Excel holds the id 7 as 7.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    # A JSON escape can hold half a surrogate pair, which no database stores.
    return "" if value is None else str(value).encode(errors="replace").decode()


def _clean(cell: str) -> str:
    return unguard(cell.replace("\x00", "").replace("\r\n", "\n").strip()).strip()
