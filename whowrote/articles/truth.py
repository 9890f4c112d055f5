"""PAN's truth files, which keep the labels apart from the texts."""

import json
from collections.abc import Mapping

from whowrote.errors import Refusal, refuse_problems
from whowrote.tables.reader import File, FileTable, read_table
from whowrote.tables.reading import UnclearFile

TRUTH = "truth"
TRUTH_COLUMNS: dict[str, list[str]] = {"id": [], "is_human": [], "source": ["label"]}


def add_truth(table: FileTable, columns: Mapping[str, str], file: File) -> str:
    """Give each row its label in the cell TRUTH, and say how the truth file was read."""
    try:
        truth = read_table(file, TRUTH_COLUMNS)
    except UnclearFile as refusal:
        raise Refusal("The truth file is unclear. Save it as one table in UTF-8, with a header.") from refusal
    theirs = truth.match(TRUTH_COLUMNS)
    truth.require(theirs, "id", "is_human" if "is_human" in theirs else "source")
    table.require(columns, "id")

    labels = {row.cells[theirs["id"]]: row.cells[theirs.get("is_human") or theirs["source"]] for row in truth.rows}
    keys = [(row, row.cells[columns["id"]]) for row in table.rows]
    refuse_problems([f"Row {row.number}: “{key}” is not in the truth file." for row, key in keys if key not in labels])
    for row, key in keys:
        row.cells[TRUTH] = labels[key]

    account = f"The truth file: {truth.account(theirs.values())}"
    if spare := labels.keys() - {key for _, key in keys}:
        account += f" Left out {len(spare):,} of its ids, which have no text."
    return account


def first_is_human(truth: str) -> bool:
    known = {json.dumps([first, not first]): first for first in (True, False)}
    if truth.casefold() not in known:
        raise Refusal(f"is_human must be [true, false] or [false, true], not {truth[:40]}.")
    return known[truth.casefold()]
