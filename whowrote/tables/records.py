"""JSON Lines, and JSON that is a list of objects."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from whowrote.errors import Refusal, refuse_problems
from whowrote.tables.table import FileTable, Row, cell_text, cleaned, plain


def is_json(text: str) -> bool:
    """Also below a comment or a code fence, so that the refusal names that line and not a quotation mark."""
    return bool(re.match(r'((#|//|```).*\n)?\s*(\[\s*)?\{\s*"', text))


def json_records(text: str) -> Iterator[tuple[int, Any]]:
    if text.lstrip().startswith("["):
        return enumerate(_parse(text, "The file"), 1)
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return ((number, _parse(line, f"Line {number}")) for number, line in lines if line.strip())


def json_table(records: Sequence[tuple[int, Any]]) -> FileTable:
    refuse_problems([f"Row {number} is not a JSON object." for number, each in records if not isinstance(each, dict)])
    rows = []
    nested: dict[str, int] = {}
    for number, record in records:
        values = {plain(key): _unwrapped(value) for key, value in record.items()}
        if len(values) < len(record):
            raise Refusal(f"Row {number} has keys that differ only in case, spaces or hyphens. Rename or remove one.")
        for name, value in values.items():
            if isinstance(value, list | dict):
                nested.setdefault(name, number)
        rows.append(Row(number, {name: cleaned(cell_text(value)) for name, value in values.items()}))

    empty = dict.fromkeys((name for row in rows for name in row.cells), "")
    return FileTable(list(empty), [Row(row.number, empty | row.cells) for row in rows], nested=nested)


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
