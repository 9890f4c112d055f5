"""JSON Lines, and JSON as a list of objects, as columns, under a key or as pandas writes it."""

import io
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from whowrote.errors import Refusal, refuse_problems
from whowrote.tables import limits
from whowrote.tables.header import column_letters
from whowrote.tables.parts import chosen_parts, count_rows, joined, some_of
from whowrote.tables.reading import UnclearFile
from whowrote.tables.table import Aliases, FileTable, Row, cell_text, cleaned, excerpt, plain

NO_SHEETS = "The file is not a workbook, so it has no sheets. Leave the sheet out."


def is_json(text: str) -> bool:
    """Also below a comment or a code fence, so that the refusal names that line and not a quotation mark."""
    return bool(re.match(r'((#|//|```).*\n)?\s*((\[\s*)?\{\s*"|\[\s*["\[](?s:.*)["\]]\s*\]\s*\Z)', text))


def json_table(text: str, aliases: Aliases, known: set[str], keys: Sequence[str]) -> FileTable:
    """`keys` chooses among the tables of an object that holds several."""
    values = _values(text)
    whole = values[0][1] if len(values) == 1 else None
    if isinstance(whole, dict) and (tables := _tables_under_keys(whole, known)):
        return _chosen_tables(whole, tables, aliases, keys)
    if keys:
        raise UnclearFile(NO_SHEETS)
    records = _records(whole, known)
    return records_table(values if records is None else list(enumerate(records, 1)))


def table_keys(text: str, known: set[str]) -> list[str]:
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError):
        return []
    return list(_tables_under_keys(whole, known)) if isinstance(whole, dict) else []


def records_table(records: Sequence[tuple[int, Any]]) -> FileTable:
    limits.check_rows(len(records))
    refuse_problems([f"Row {number} is not a JSON object." for number, each in records if not isinstance(each, dict)])
    names = {key: plain(cell_text(key)) for key in dict.fromkeys(key for _, record in records for key in record)}
    limits.check_cells(len(records) * len(names))

    empty = dict.fromkeys(names.values(), "")
    rows = []
    nested: set[str] = set()
    for number, record in records:
        values = {names[key]: _unwrapped(value) for key, value in record.items()}
        if len(values) < len(record):
            raise Refusal(f"Row {number} has keys that differ only in case, spaces or hyphens. Rename or remove one.")
        nested.update(name for name, value in values.items() if isinstance(value, list | dict))
        rows.append(Row(number, empty | {name: cleaned(cell_text(value)) for name, value in values.items()}))
    return FileTable(list(empty), rows, nested=nested)


def _values(text: str) -> list[tuple[int, Any]]:
    """Each line's value with its number, or the one value that the whole file is."""
    if re.match(r"\s*(\[|\{[ \t]*[\r\n])", text):
        return [(1, _parse(text, "The file"))]
    try:
        return [(1, json.loads(text))]
    except (ValueError, RecursionError):
        lines = enumerate(io.StringIO(text, newline=None), 1)
        return limits.limited((number, _parse(line, f"Line {number}")) for number, line in lines if line.strip())


def _tables_under_keys(whole: Mapping[str, Any], known: set[str]) -> dict[str, list[Any]]:
    """An object that has a column of ours is a row, or a table itself."""
    if _is_split(whole) or any(plain(key) in known and not _holds_objects(value) for key, value in whole.items()):
        return {}
    tables = {}
    for key, value in whole.items():
        if _holds_objects(value):
            tables[key] = value
        elif isinstance(value, dict) and (_is_split(value) or known.intersection(map(plain, value))):
            tables[key] = _records(value, known)
    return {key: records for key, records in tables.items() if records}


def _chosen_tables(
    whole: Mapping[str, Any], found: Mapping[str, list[Any]], aliases: Aliases, keys: Sequence[str]
) -> FileTable:
    tables = {key: records_table(list(enumerate(records, 1))) for key, records in found.items()}
    if keys:
        taken = chosen_parts(list(tables), keys, "The file has no key")
    else:
        taken = [key for key, table in tables.items() if table.match(aliases)] or list(tables)
    for key in taken:
        tables[key].notes.append(f"Read the key “{key}” ({count_rows(len(tables[key].rows))}).")

    table = joined({key: tables[key] for key in taken}, aliases)
    if others := [key for key in whole if key not in taken]:
        table.notes.append(f"Keys left out: {some_of(others)}.")
    return table


def _records(whole: Any, known: set[str]) -> list[Any] | None:
    """The rows of a value that is a whole table, and None for a value that is one row."""
    if isinstance(whole, list):
        return _from_list(whole)
    if not isinstance(whole, dict) or not whole:
        return None
    if _is_split(whole):
        records = [_record(whole["columns"], row, number) for number, row in enumerate(whole["data"], 1)]
        return _with_index(whole.get("index"), records)
    if all(isinstance(value, list) for value in whole.values()):
        return _from_columns(whole)
    if all(isinstance(value, dict) for value in whole.values()):
        return _from_objects(whole, known)
    return None


def _is_split(whole: Mapping[str, Any]) -> bool:
    """pandas' orient="split"."""
    has_lists = isinstance(whole.get("columns"), list) and isinstance(whole.get("data"), list)
    return has_lists and whole.keys() <= {"columns", "index", "data"}


def _record(columns: list[Any], row: Any, number: int) -> dict[str, Any]:
    names = list(map(str, columns))
    if not isinstance(row, list) or not len(row) == len(names) == len(set(names)):
        raise Refusal(f"Row {number} does not have one cell for each of {len(names)} different columns.")
    return dict(zip(names, row, strict=True))


def _from_list(rows: list[Any]) -> list[Any]:
    if all(isinstance(row, str) for row in rows):
        return [{"text": row} for row in rows]
    if all(isinstance(row, list) for row in rows):
        columns = [f"column_{column_letters(place)}" for place in range(len(rows[0]))]
        return [_record(columns, row, number) for number, row in enumerate(rows, 1)]
    return rows


def _from_columns(columns: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    if len(set(map(len, columns.values()))) > 1:
        lengths = some_of([f"{name}: {len(cells):,}" for name, cells in columns.items()])
        raise Refusal(f"The columns differ in length ({lengths}), so they make no rows. Save each list as a file.")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _from_objects(whole: Mapping[str, dict[str, Any]], known: set[str]) -> list[dict[str, Any]]:
    """pandas' default has the columns outside and the rows inside, and orient="index" has them the other way."""
    inner = _in_order(list(dict.fromkeys(key for value in whole.values() for key in value)))

    def likeness_to_columns(keys: Sequence[str]) -> tuple[int, bool]:
        return len(known.intersection(map(plain, keys))), not all(key.isdigit() for key in keys)

    if likeness_to_columns(inner) > likeness_to_columns(list(whole)):
        index = _in_order(list(whole))
        return _with_index(index, [whole[key] for key in index])
    limits.check_cells(len(inner) * len(whole))
    for key in inner:
        holders = [name for name, cells in whole.items() if key in cells]
        if 2 * len(holders) < len(whole):
            raise Refusal(
                f"The row “{excerpt(key)}” is only in {some_of(holders)}. Remove it, or give it every column."
            )
    return _with_index(inner, [{name: cells.get(key) for name, cells in whole.items()} for key in inner])


def _in_order(keys: list[str]) -> list[str]:
    """An object has no order, and a program that sorts keys puts row 10 before row 2."""
    places = [str(place) for place in range(len(keys))]
    return places if set(keys) == set(places) else keys


def _with_index(index: Any, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """An index that says more than the row's place is a column: the id if it holds names, and else “index”."""
    if not isinstance(index, list) or len(index) != len(records):
        return records
    keys = list(map(str, index))
    if keys == [str(place) for place in range(len(keys))]:
        return records
    names = {plain(key) for record in records for key in record}
    name = "index" if "id" in names or all(key.isdigit() for key in keys) else "id"
    while name in names:
        name += "_0"
    return [{name: key} | record for key, record in zip(keys, records, strict=True)]


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) for each in value)


def _unwrapped(value: Any) -> Any:
    """A list of one text can only mean that text, and an empty list nothing."""
    if value == []:
        return None
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        return value[0]
    return value


def _parse(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{where} is not valid JSON: {error}.") from error
