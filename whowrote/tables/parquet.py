"""Parquet, in which the Hugging Face hub keeps its data sets."""

import io
from collections.abc import Iterator
from typing import Any

from whowrote.errors import Refusal
from whowrote.tables import limits
from whowrote.tables.records import records_table
from whowrote.tables.table import FileTable

PARQUET = b"PAR1"
ROWS_AT_A_TIME = 1000


def parquet_table(data: bytes) -> FileTable:
    # pyarrow is large, and most files do not need it.
    import pyarrow
    import pyarrow.parquet

    try:
        table = records_table(list(enumerate(_records(pyarrow.parquet.ParquetFile(io.BytesIO(data))), 1)))
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise Refusal(f"The file is not readable Parquet ({error}). Get the whole file again.") from error
    table.notes.append("Read the file as Parquet.")
    return table


def _records(file: Any) -> Iterator[dict[str, Any]]:
    about = file.metadata
    limits.check_rows(about.num_rows)
    limits.check_cells(about.num_rows * about.num_columns)
    sizes = [about.row_group(index).total_byte_size for index in range(about.num_row_groups)]
    limits.check_unpacked(sum(sizes))

    # A value that is stored once can stand in every row, so a row can be as large as its whole group.
    at_a_time = max(1, min(ROWS_AT_A_TIME, limits.MAX_UNPACKED_BYTES // max([1, *sizes])))
    size = 0
    for batch in file.iter_batches(at_a_time, use_threads=False):
        size += batch.nbytes
        limits.check_unpacked(size)
        yield from batch.to_pylist()
