"""What a cell of a file says: a text as it was written, a list of texts, or where the machine took over."""

import ast
import json
import re
from collections.abc import Sequence

from whowrote.errors import Refusal
from whowrote.tables.table import FileTable, as_cell, as_written, cell_text, excerpt, with_plain_lines

AS_TEXTS = "texts"
JOINTS = {"lines": "\n", "paragraphs": "\n\n"}
LIST_READINGS = (AS_TEXTS, *JOINTS)
QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
WRITTEN_LIST = re.compile(rf"\[\s*+(?:(?:{QUOTED})\s*+,?\s*+)*+\]")
"""How pandas writes a list of texts into a CSV file. An array of numpy's has no commas."""
BLANK_LINES = re.compile(r"\A\s*\n")


def body_of(cell: str) -> str:
    """Without blank lines before it and white space after it. Only a text of several lines has indentation."""
    if "\n" not in cell:
        return str(cell)
    return BLANK_LINES.sub("", with_plain_lines(as_written(cell)).rstrip())


def boundary_in(cell: str, boundary: str) -> int:
    """The file counts the characters of the text as it has it, and this counts those of `body_of` it."""
    written = as_written(cell)
    if not (number := re.fullmatch(r"(\d{1,9})([.,]0{1,2})?", boundary)):
        raise Refusal(f"the boundary “{excerpt(boundary)}” is not a whole number of characters, from 0 up.")
    offset = int(number[1])
    if offset > len(written):
        raise Refusal(f"the boundary {offset:,} lies beyond the text, which has {len(written):,} characters.")

    length = len(body_of(cell))
    lost_in_front = len(with_plain_lines(written).rstrip()) - length
    return min(max(len(with_plain_lines(written[:offset])) - lost_in_front, 0), length)


def holds_lists(table: FileTable, column: str) -> bool:
    if column in table.nested:
        return True
    filled = (row.cells[column] for row in table.rows if row.cells[column])
    return bool(WRITTEN_LIST.fullmatch(next(filled, ""))) and all(map(WRITTEN_LIST.fullmatch, filled))


def texts_in(cell: str, column: str, reading: str) -> list[str]:
    """The texts of a cell in a column of lists. A name in the plural, such as “answers”, says that they are several."""
    items = _items(cell, column)
    if reading in JOINTS:
        items = [JOINTS[reading].join(items)]
    texts = [text for text in map(as_cell, items) if text]
    if len(texts) > 1 and not reading and not re.search(r"(answer|text|response|output|version|completion)s$", column):
        raise ListsUnexplained(
            f"The column “{column}” holds a list or an object, not one text. Say whether a list holds several texts, "
            "or the lines or the paragraphs of one (on the command line: --lists texts, lines or paragraphs)."
        )
    return texts


class ListsUnexplained(Refusal):
    """One question about the whole file, and not a problem of a row."""


def _items(cell: str, column: str) -> Sequence[str]:
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        value = _python_list(cell) if WRITTEN_LIST.fullmatch(cell) else None
    if not isinstance(value, list | dict):
        return [as_written(cell)]
    if isinstance(value, dict) or not all(each is None or isinstance(each, str) for each in value):
        raise Refusal(f"the column “{column}” holds a list or an object that is not of texts. Choose another column.")
    return list(map(cell_text, value))


def _python_list(cell: str) -> list[str]:
    try:
        return [ast.literal_eval(item) for item in re.findall(QUOTED, cell)]
    except (ValueError, SyntaxError) as error:
        raise Refusal(f"the list “{excerpt(cell)}” cannot be read.") from error
