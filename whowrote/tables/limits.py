"""How much a user's file may hold."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from whowrote.errors import Refusal

T = TypeVar("T")

MAX_BYTES = 200 * 2**20
"""Of a file, and of all that an archive or a folder holds."""
MAX_UNPACKED_BYTES = 1000 * 2**20
"""Of a workbook or a Parquet file, and of all those in one archive together."""
MAX_ROWS = 1_000_000
MAX_FILES = 50_000
MAX_TABLES = 500
MAX_CELLS = 50_000_000


def limited(rows: Iterable[T]) -> list[T]:
    """One more than the limit passes, since it may be the header."""
    kept = list(islice(rows, MAX_ROWS + 2))
    check_rows(len(kept) - 1)
    return kept


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise Refusal(f"The file has more than {MAX_ROWS:,} rows. Split it into several.")


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise Refusal(f"The table spans more than {MAX_CELLS:,} cells. Remove the columns that you do not need.")


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise Refusal(f"The file unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB. Split it into several.")


def check_files(count: int, size: int) -> None:
    if count > MAX_FILES:
        raise Refusal(f"There are more than {MAX_FILES:,} files. Import some of them at a time.")
    if size > MAX_BYTES:
        raise Refusal(f"The files hold more than {MAX_BYTES // 2**20} MB together. Import some of them at a time.")
