"""What the names of folders, files and sheets say about their texts, as further columns of the table."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from whowrote.articles.columns import PART_COLUMN, SPLIT_NAMES, Layout, find_columns
from whowrote.articles.sources import is_code, means_a_machine, names_a_model, source_name
from whowrote.articles.text.recipe import HUMAN
from whowrote.tables.parts import part_of, some_of
from whowrote.tables.reader import TABLE_SUFFIXES
from whowrote.tables.reading import UnclearFile
from whowrote.tables.table import FileTable, plain
from whowrote.tables.text_files import suffix_of

SHARD = re.compile(r"-\d+-of-\d+.*")
"""As in train-00000-of-00002."""


@dataclass
class Paths:
    """The steps of each part's path. A level is a step's place in it."""

    steps: Mapping[str, Sequence[str]]

    def at(self, level: int) -> dict[str, str]:
        return {part: steps[level] if level < len(steps) else "" for part, steps in self.steps.items()}

    def names(self, level: int) -> set[str]:
        return set(self.at(level).values())

    def levels(self) -> range:
        return range(max(map(len, self.steps.values())))

    def split_level(self) -> int | None:
        return next((level for level in self.levels() if all(map(_is_a_split, self.names(level)))), None)

    def varying(self) -> list[int]:
        return [level for level in self.levels() if len(self.names(level)) > 1]

    def source_level(self) -> int | None:
        """The level that tells authors apart, or else the one author of everything."""
        varying = [level for level in self.varying() if level != self.split_level()]
        telling = [level for level in varying if any(map(_is_an_author, self.names(level)))]
        if telling:
            return max(telling, key=lambda level: HUMAN in map(source_name, self.names(level)))
        shared = [level for level in self.levels() if level not in self.varying() and level != self.split_level()]
        if not shared:
            return None
        # A folder of folders that is named for a model can as well be a study of that model.
        (name,) = self.names(shared[-1])
        return shared[-1] if source_name(name) == HUMAN or (means_a_machine(name) and not varying) else None

    def joined(self, levels: Sequence[int]) -> dict[str, str]:
        return {part: "/".join(steps[n] for n in levels if n < len(steps)) for part, steps in self.steps.items()}


def add_named_columns(table: FileTable, layout: Layout) -> dict[str, str]:
    """Add them, and return which of our columns each one is."""
    parts = list(dict.fromkeys(map(part_of, table.rows)))
    if table.has_a_file_per_row:
        return _add_for_texts(table, parts, layout)
    if len(parts) > 1:
        return _add_for_tables(table, parts, layout)
    return {}


def _add_for_texts(table: FileTable, files: Sequence[str], layout: Layout) -> dict[str, str]:
    folders = Paths({file: file.split("/")[:-1] for file in files})
    stems = {file: file.split("/")[-1].rpartition(".")[0] for file in files}
    varying, split, source = folders.varying(), folders.split_level(), folders.source_level()
    if layout.columns.get("source") == "" or (layout.all_from and source not in varying):
        source = None
    elif source is None and not layout.all_from:
        source = next((level for level in varying if level != split), None)

    def path_at(levels: Sequence[int]) -> dict[str, str]:
        return {file: f"{folder}/{stems[file]}".lstrip("/") for file, folder in folders.joined(levels).items()}

    # Equal file names are one story, unless folders other than the sources' keep them apart.
    apart = [level for level in folders.levels() if level == split or (level in varying and level != source)]
    found = {"story": _add(table, "file_name", path_at(apart))}
    if levels := folders.levels():
        shared = [level for level in levels if level not in varying and level in (source, split)]
        found["id"] = _add(table, "path", path_at(sorted([*shared, *varying]) or levels[-1:]))
    if split is not None:
        found["split"] = _add_splits(table, folders.at(split))
    others = [level for level in varying if level not in (source, split)]
    if source is not None:
        found["source"] = _add(table, "folder", folders.at(source))
        _leave_out_loose_files(table, found["source"])
    if others:
        _add(table, "folder" if source is None else "other_folder", folders.joined(others))
    return found


def _leave_out_loose_files(table: FileTable, folder: str) -> None:
    if loose := [part_of(row) for row in table.rows if not row.cells[folder]]:
        table.rows = [row for row in table.rows if row.cells[folder]]
        table.notes.append(f"Left out as they lie in no source's folder: {some_of(loose)}.")


def _add_for_tables(table: FileTable, parts: Sequence[str], layout: Layout) -> dict[str, str]:
    paths = Paths({part: [_without_suffix(step) for step in part.split("/")] for part in parts})
    columns = find_columns(table, Layout(_among(layout.columns, table), all_from=layout.all_from))
    split, source = paths.split_level(), paths.source_level()
    found = {}
    if "split" not in table.columns and "split" not in columns:
        if split is not None:
            found["split"] = _add_splits(table, paths.at(split))
        elif not layout.split and not layout.reading.sheet:
            _refuse_some_splits(paths)

    is_overruled = layout.all_from and (layout.reading.sheet or source not in paths.varying())
    if source is not None and not is_overruled:
        found |= _add_authors(table, columns, paths.at(source))
    if (source is not None or split is not None) and "id" in columns:
        _keep_ids_apart(table, columns["id"], paths.joined(paths.varying()))
    return found


def _add_splits(table: FileTable, by_part: Mapping[str, str]) -> str:
    table.notes.append(f"The column “split” is made of the names {some_of(sorted(set(by_part.values())))}.")
    return _add(table, "split", by_part)


def _add_authors(table: FileTable, columns: Mapping[str, str], authors: Mapping[str, str]) -> dict[str, str]:
    if "body" not in columns:
        names_generators = "generator" not in columns and all(map(names_a_model, authors.values()))
        return {"generator": _add(table, PART_COLUMN, authors)} if names_generators else {}

    labels = set(table.values(columns["source"])) if "source" in columns else set()
    names_humans = HUMAN in map(source_name, authors.values())
    labels_humans = any(is_code(value) or source_name(value) == HUMAN for value in labels)
    if not labels_humans and (names_humans or not any(map(means_a_machine, labels))):
        return {"source": _add(table, PART_COLUMN, authors)}

    labelled = {part_of(row) for row in table.rows if row.cells[columns["source"]]}
    for row in table.rows:
        if part_of(row) not in labelled and _is_an_author(authors[part_of(row)]):
            row.cells[columns["source"]] = authors[part_of(row)]
    return {}


def _keep_ids_apart(table: FileTable, column: str, prefixes: Mapping[str, str]) -> None:
    """Files of different sources or splits often each count from 1."""
    holders = defaultdict(set)
    for row in table.rows:
        holders[row.cells[column]].add(part_of(row))
    if any(key and len(parts) > 1 for key, parts in holders.items()):
        for row in table.rows:
            row.cells[column] = row.cells[column] and f"{prefixes[part_of(row)]}/{row.cells[column]}"
        table.notes.append("The same ids stand in several files or sheets, so each has that name in front.")


def _refuse_some_splits(paths: Paths) -> None:
    for level in paths.varying():
        if any(map(_is_a_split, paths.names(level))):
            raise UnclearFile(
                f"Some of {some_of(sorted(paths.names(level)))} seem to be named for a source or a split. Import one "
                "at a time and say what it holds, or choose them all (on the command line: --sheet NAME, with --split)."
            )


def _add(table: FileTable, name: str, by_part: Mapping[str, str]) -> str:
    while name in table.columns:
        name += "_"
    table.columns.append(name)
    for row in table.rows:
        row.cells[name] = by_part[part_of(row)]
    return name


def _among(chosen: Mapping[str, str], table: FileTable) -> dict[str, str]:
    """The choices that are not of a column which is yet to be added."""
    return {ours: theirs for ours, theirs in chosen.items() if plain(theirs) in [*table.columns, *table.unnamed]}


def _without_suffix(step: str) -> str:
    return SHARD.sub("", step.rpartition(".")[0]) if suffix_of(step) in TABLE_SUFFIXES else step


def _is_a_split(name: str) -> bool:
    return bool(name) and plain(name) in SPLIT_NAMES


def _is_an_author(name: str) -> bool:
    return source_name(name) == HUMAN or means_a_machine(name)
