"""CSV that opens right in Excel, R and pandas, and in which no cell can run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

BYTE_ORDER_MARK = "\ufeff"  # Without it Excel reads UTF-8 as its local code page.
# Apostrophes in front are guarded too, so that taking one off again is never ambiguous.
FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def csv_chunks(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The file in pieces. The first piece is read first, so a refusal comes before any output."""
    remaining, start = iter(rows), BYTE_ORDER_MARK
    while batch := list(islice(remaining, 1000)):
        buffer = io.StringIO()
        # Cells repeat and few need a guard, so each different one is looked at once.
        harmless = all(guard(cell) is cell for cell in set(chain.from_iterable(batch)))
        csv.writer(buffer).writerows(batch if harmless else (map(guard, row) for row in batch))
        yield start + buffer.getvalue()
        start = ""
