"""From the rows of a user's file to articles, whichever way the file is laid out."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from whowrote.articles.columns import COLUMNS, GENERATOR_COLUMNS, Layout, find_columns, find_generator_columns
from whowrote.articles.exporting import EXPORT_HEADER
from whowrote.articles.models import NAME_LENGTH, TEXT_LENGTH, digest_of
from whowrote.articles.sources import MACHINE, is_code, is_unclear, label, means_a_machine, names_a_model, source_name
from whowrote.articles.text.recipe import HUMAN, SPLITS, LeftOut, Text
from whowrote.errors import Refusal, refuse_problems
from whowrote.tables.reader import MISSING, File, FileTable, Row, plain, read_table
from whowrote.tables.reading import UnclearFile
from whowrote.tables.table import quoted

__all__ = ["Layout", "Sheet", "is_unclear", "source_name"]

TRUTH_COLUMNS: dict[str, list[str]] = {"id": [], "is_human": [], "source": ["label"]}
WRITTEN_LIST = re.compile(r"""\[\s*(["'].*["'])?\s*\]""", re.DOTALL)
"""How pandas writes a list of texts into a CSV file."""
SPLIT_NAMES = {name: name for name in SPLITS} | {
    "": "test",
    "fine_tune": "finetune",
    "training": "train",
    "testing": "test",
    "val": "validation",
    "valid": "validation",
    "dev": "validation",
}


class Version(NamedTuple):
    """One of the texts in a row."""

    id_suffix: str
    source: str
    body: str


class Sheet:
    """A file of articles, read but not yet stored."""

    def __init__(self, file: File, layout: Layout, truth: File | None = None) -> None:
        self.layout = layout
        also = [*layout.columns.values(), *(layout.generator_columns or ())]
        self.table = read_table(file, COLUMNS, also, reading=layout.reading)
        for row in self.table.rows:
            row.cells.update({name: "" for name, cell in row.cells.items() if cell in MISSING})
        self.columns = find_columns(self.table, layout)
        self.generator_columns = find_generator_columns(self.table, self.columns, layout)
        self.truth_account = ""
        if truth:
            self._join(_read_truth(truth))

    def account(self) -> str:
        """How the file was read, and all that was left out."""
        return f"{self.table.account(self._used_columns())} {self.truth_account}".strip()

    def source_values(self) -> dict[str, int]:
        """Each value of the source column as first spelled, with its number of rows."""
        if self.layout.all_from or "source" not in self.columns or "body" not in self.columns:
            return {}
        values = self.table.values(self.columns["source"])
        counts = Counter(map(label, values))
        spelled = {label(value): value for value in reversed(values)}
        return {spelled[key]: count for key, count in counts.items()}

    def open_values(self, pool_sources: Collection[str]) -> list[str]:
        """The source values that only the researcher can explain.

        A column that never says “human” may hold outlets or authors, unless its name or the value says otherwise.
        So may one called “source” that names a model, unless the file is laid out as our exports are.
        """
        values = list(self.source_values())
        column = self.columns.get("source")
        is_about_authorship = HUMAN in map(source_name, values) or (
            column in GENERATOR_COLUMNS and (len(values) == 1 or HUMAN in pool_sources)
        )
        is_export = set(EXPORT_HEADER) <= set(self.table.columns)
        if column == "source" and any(map(names_a_model, values)) and not is_export:
            is_about_authorship = False

        def is_plain(value: str) -> bool:
            return is_about_authorship or source_name(value) == HUMAN or means_a_machine(value) or value in pool_sources

        return [value for value in values if is_unclear(value) or not is_plain(value)]

    def sources(self, pool_sources: Collection[str]) -> dict[str, str]:
        """The source for each label. Which of 0 and 1 is human is asked, never guessed."""
        values = list(self.source_values())
        explained = {label(value): source_name(name) for value, name in self.layout.sources.items()}
        if strangers := explained.keys() - set(map(label, values)):
            raise Refusal(f"No row has the source “{min(strangers)}”. The file has: {quoted(values[:15]) or 'none'}.")
        found = {label(value): explained.get(label(value)) or source_name(value) for value in values}
        unexplained = [value for value in self.open_values(pool_sources) if label(value) not in explained]
        if not unexplained:
            return found

        # Of a label's two values, one explains the other. Two outlets in a “source” column do not.
        if len(values) == 2 and len(explained) == 1:
            other = unexplained[0]
            if all(map(is_code, values)):
                return found | {label(other): MACHINE if HUMAN in explained.values() else HUMAN}
            if HUMAN in explained.values() and self.columns["source"] != "source" and not is_unclear(other):
                return found
        question = (
            f"The column “{self.columns['source']}” holds {quoted(unexplained[:15])}. Say which value means human and "
            "what the others mean (on the command line: --source VALUE=human, VALUE=machine or VALUE=GENERATOR)."
        )
        if not any(map(is_unclear, unexplained)) and not any(map(means_a_machine, values)):
            question += (
                " If it says where the texts come from, choose no such column and say who wrote them all "
                "(on the command line: --source human)."
            )
        raise Refusal(question)

    def texts(self, pool_sources: Collection[str] = ()) -> list[tuple[int, Text]]:
        """Each article with its row number."""
        self._refuse_sheets_that_differ()
        self._require_columns()
        self._refuse_lists()
        sources = self.sources(pool_sources)
        texts, problems = [], []
        story_of_pair = ""
        humans: dict[str, Text] = {}
        for index, row in enumerate(self.table.rows):
            cells = dict.fromkeys(COLUMNS, "") | {ours: row.cells[theirs] for ours, theirs in self.columns.items()}
            try:
                versions = list(self._texts_of(cells, self._versions(row, cells, sources)))
                if len(versions) > 1:
                    human = next(text for text in versions if not text.is_machine)
                    # A human text that stands in several rows, once per generator, is one article and one story.
                    first = humans.setdefault(human.body or human.headline, human)
                    versions = [first if text is human else replace(text, story=first.story) for text in versions]
                for text in versions:
                    if self.layout.paired_rows:
                        if index % 2 == 0:
                            story_of_pair = text.story
                        text.story = story_of_pair
                    texts.append((row.number, _checked(text)))
            except Refusal as problem:
                problems.append(f"Row {row.number}: {problem}")
        refuse_problems(problems)
        return texts

    def _used_columns(self) -> set[str]:
        if "body" in self.columns:
            unused = {"human", "machine", "text1", "text2"}
            if self.layout.all_from:
                unused.add("source")
        elif "text1" in self.columns:
            unused = {"human", "machine", "generator"}
        elif "human" in self.columns:
            unused = {"text2", "source"} if "generator" in self.columns else {"text2"}
        else:
            unused = {"machine", "text2", "source", "generator"}
        if self.layout.split:
            unused.add("split")
        return {*self.generator_columns, *(theirs for ours, theirs in self.columns.items() if ours not in unused)}

    def _require_columns(self) -> None:
        have = self.columns.keys()
        if have >= {"text1", "text2"} and "source" not in have:
            raise Refusal("These are pairs. Add their truth file (on the command line: --truth FILE).")
        if "body" in have and "source" not in have and not self.layout.all_from:
            raise Refusal(
                "The file has no source column. Choose one, or say who wrote all of it "
                "(on the command line: --column source=NAME, or --source human)."
            )
        if have >= {"body", "source"} and self.layout.all_from:
            values = {source_name(label(row.cells[self.columns["source"]])) for row in self.table.rows} - {""}
            is_mixed = len(values) > 1 and (HUMAN in values or all(map(is_unclear, values)))
            all_human = source_name(self.layout.all_from) == HUMAN
            if is_mixed or (any(map(means_a_machine, values)) if all_human else HUMAN in values):
                raise Refusal(
                    f"The column “{self.columns['source']}” gives the rows other sources, so they cannot all be "
                    f"{self.layout.all_from}. Use the column, or choose none (on the command line: --column source=)."
                )
        if "body" in have or have >= {"text1", "text2"} or have >= {"human", "machine"} or self.generator_columns:
            return
        # Headlines alone are prompts, unless the bodies stand in a column that we did not recognise.
        others = {*self.table.columns, *self.table.unnamed} - self._used_columns()
        long = [name for name in sorted(others) if any(len(r.cells[name]) > 300 for r in self.table.rows[:50])]
        authors = set(self.table.values(self.columns["source"])) if "source" in have else set()
        authors.add(self.layout.all_from)
        # Only people's headlines are prompts, so a file that tells of machines has lost its texts.
        expects_texts = long or any(means_a_machine(author) or is_code(author) for author in authors)
        if "headline" not in have or (expects_texts and "body" not in self.layout.columns):
            raise Refusal(
                f"Choose the column that holds the text (on the command line: --column body={(long or ['NAME'])[0]}). "
                + self.table.describe()
            )

    def _refuse_lists(self) -> None:
        # The truth about a pair is a list of two.
        truth_of_pairs = {self.columns.get("source")} if "text1" in self.columns else set()
        for name in sorted(self._used_columns() - truth_of_pairs):
            values = self.table.values(name)
            if name in self.table.nested:
                where = f"row {self.table.nested[name]}"
            elif values and all(WRITTEN_LIST.fullmatch(value) for value in values):
                where = "every row"
            else:
                continue
            raise Refusal(
                f"In {where}, the column “{name}” holds a list or an object, not one text. "
                "Give each text a row of its own, or choose another column."
            )

    def _refuse_sheets_that_differ(self) -> None:
        """Sheets are not joined unasked when their names say what no column does."""
        names = self.table.sheets
        if len(names) < 2 or self.layout.reading.sheet:
            return
        name_sources = any(source_name(name) == HUMAN or means_a_machine(name) for name in names)
        name_splits = any(plain(name) in SPLIT_NAMES for name in names)
        lacks_sources = "body" in self.columns and not self.source_values()
        lacks_splits = "split" not in self.columns and not self.layout.split
        if (name_sources and lacks_sources) or (name_splits and lacks_splits):
            raise Refusal(
                f"The sheets {quoted(names)} seem to be named for a source or a split. Import one at a time and say "
                "what it holds, or choose them all (on the command line: --sheet NAME, with --source or --split)."
            )

    def _versions(self, row: Row, cells: Mapping[str, str], sources: Mapping[str, str]) -> list[Version]:
        declared = source_name(self.layout.all_from)
        if "body" in self.columns:
            source = declared or sources.get(label(cells["source"]), "" if cells["body"] else HUMAN)
            if source and source != HUMAN:
                source = _generator(cells["generator"] or source)
            return [Version("", source, cells["body"])]

        if "text1" in self.columns:
            first, second = (HUMAN, MACHINE) if _first_is_human(cells["source"]) else (MACHINE, HUMAN)
            return [Version("-1", first, cells["text1"]), Version("-2", second, cells["text2"])]

        if "human" not in self.columns:
            return [Version("", HUMAN, "")]
        versions = [Version("-human", HUMAN, cells["human"])]
        if cells["machine"]:
            name = cells["generator"] or cells["source"] or (declared if declared != HUMAN else "") or MACHINE
            versions.append(Version("-machine", _generator(name), cells["machine"]))
        for column, name in self.generator_columns.items():
            if row.cells[column]:
                versions.append(Version(f"-{column}", _generator(name), row.cells[column]))
        return versions

    def _texts_of(self, cells: Mapping[str, str], versions: list[Version]) -> Iterator[Text]:
        split = SPLIT_NAMES.get(plain(self.layout.split or cells["split"]))
        if split is None:
            raise Refusal(f"the split “{cells['split'][:40]}” is not one of {', '.join(SPLITS)}.")
        # Without an id the content is the id, so that importing the file again adds nothing.
        content = [part for version in versions for part in (version.source, version.body)]
        key = cells["id"] or digest_of(cells["headline"], *content)[:16]
        for suffix, source, body in versions:
            yield Text(
                key=key + suffix,
                source=source,
                story=cells["story"] or key,
                split=split,
                headline=cells["headline"],
                subheading=cells["subheading"],
                original=body,
                body=body,
                left_out=LeftOut.BY_HAND if cells["left_out"] else "",
            )

    def _join(self, truth: FileTable) -> None:
        """PAN keeps the labels in a file of their own."""
        theirs = truth.match(TRUTH_COLUMNS)
        truth.require(theirs, "id", "is_human" if "is_human" in theirs else "source")
        self.table.require(self.columns, "id")
        labels = {row.cells[theirs["id"]]: row.cells[theirs.get("is_human") or theirs["source"]] for row in truth.rows}
        keys = [(row, row.cells[self.columns["id"]]) for row in self.table.rows]
        refuse_problems(
            [f"Row {row.number}: “{key}” is not in the truth file." for row, key in keys if key not in labels]
        )
        self.table.rows = [Row(row.number, row.cells | {"truth": labels[key]}) for row, key in keys]
        self.columns["source"] = "truth"
        self.truth_account = f"The truth file: {truth.account(theirs.values())}"
        if spare := labels.keys() - {key for _, key in keys}:
            self.truth_account += f" Left out {len(spare):,} of its ids, which have no text."


def _read_truth(file: File) -> FileTable:
    try:
        return read_table(file, TRUTH_COLUMNS)
    except UnclearFile as refusal:
        raise Refusal("The truth file is unclear. Save it as one table in UTF-8, with a header.") from refusal


def _generator(name: str) -> str:
    if source_name(name) == HUMAN:
        raise Refusal(f"a machine text has “{name}” as its generator.")
    return source_name(name)


def _first_is_human(truth: str) -> bool:
    known = {json.dumps([first, not first]): first for first in (True, False)}
    if truth.casefold() not in known:
        raise Refusal(f"is_human must be [true, false] or [false, true], not {truth[:40]}.")
    return known[truth.casefold()]


def _checked(text: Text) -> Text:
    if not text.source:
        raise Refusal("the source is empty.")
    if not text.body and (text.is_machine or not text.headline):
        raise Refusal("the text is empty.")
    if max(len(text.body), len(text.headline), len(text.subheading)) > TEXT_LENGTH:
        raise Refusal(f"the text is longer than {TEXT_LENGTH:,} characters.")
    if max(len(text.key), len(text.source), len(text.story)) > NAME_LENGTH:
        raise Refusal(f"an id, source or story is longer than {NAME_LENGTH} characters. Are the columns mixed up?")
    return text
