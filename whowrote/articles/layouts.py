"""From the rows of a user's file to articles, whichever way the file is laid out."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from whowrote.articles.cells import ListsUnexplained, body_of, boundary_in, holds_lists, texts_in
from whowrote.articles.columns import (
    ABOUT_A_TEXT,
    COLUMNS,
    SPLIT_NAMES,
    Layout,
    find_columns,
    find_generator_columns,
)
from whowrote.articles.folders import add_named_columns
from whowrote.articles.further_columns import FurtherColumns
from whowrote.articles.labels import Labels
from whowrote.articles.models import NAME_LENGTH, TEXT_LENGTH, digest_of
from whowrote.articles.sources import MACHINE, is_code, is_unclear, label, means_a_machine, source_name
from whowrote.articles.text.recipe import HUMAN, SPLITS, LeftOut, Text
from whowrote.articles.truth import TRUTH, add_truth, first_is_human
from whowrote.errors import Refusal, refuse_problems
from whowrote.tables.reader import MISSING, File, Row, plain, read_table

__all__ = ["Layout", "Sheet", "is_unclear", "source_name"]

TEXT_COLUMNS = ("body", "human", "machine")
LONG_CELL = 300


class Version(NamedTuple):
    """One of the texts in a row."""

    id_suffix: str
    source: str
    cell: str


class Sheet:
    """A file of articles, read but not yet stored."""

    def __init__(self, file: File, layout: Layout, truth: File | None = None) -> None:
        self.layout = layout
        also = [*layout.columns.values(), *(layout.generator_columns or ())]
        self.table = read_table(file, COLUMNS, also, reading=layout.reading)
        for row in self.table.rows:
            row.cells.update({name: "" for name, cell in row.cells.items() if cell in MISSING})
        named = add_named_columns(self.table, layout)
        self.ignored = {self.table.column_named(name) for name in layout.ignored}
        self.columns = find_columns(self.table, layout, named, self.ignored)
        self.generator_columns = find_generator_columns(self.table, self.columns, layout, self.ignored)
        self.truth_account = ""
        if truth:
            self.truth_account = add_truth(self.table, self.columns, truth)
            self.columns["source"] = TRUTH
        self.labels = Labels(self.table, self.columns, layout)

        texts = [*(self.columns[ours] for ours in TEXT_COLUMNS if ours in self.columns), *self.generator_columns]
        self.list_columns = {name for name in texts if holds_lists(self.table, name)}

    def account(self) -> str:
        """How the file was read, and all that was left out."""
        further = self.further_columns()
        of_the_table = self.table.account({*self._used_columns(), *further.names})
        return " ".join(filter(None, [of_the_table, further.account(), self.labels.account(), self.truth_account]))

    def further_columns(self) -> FurtherColumns:
        return FurtherColumns.of(self.table, self._used_columns() | self.ignored)

    def texts(self, pool_sources: Collection[str] = ()) -> list[tuple[int, Text]]:
        """Each article with its row number."""
        self._require_sources()
        self._require_texts()
        self._refuse_lists()
        sources, further = self.labels.sources(pool_sources), self.further_columns()
        texts, problems = [], []
        story_of_pair = ""
        humans: dict[str, Text] = {}
        for index, row in enumerate(self.table.rows):
            cells = dict.fromkeys(COLUMNS, "") | {ours: row.cells[theirs] for ours, theirs in self.columns.items()}
            try:
                versions = list(self._texts_of(cells, self._versions(row, cells, sources)))
                for text in versions:
                    text.attributes = further.attributes(row.cells)
                for text in _with_known_humans(versions, humans):
                    if self.layout.paired_rows:
                        if index % 2 == 0:
                            story_of_pair = text.story
                        text.story = story_of_pair
                    texts.append((row.number, _checked(text)))
            except ListsUnexplained:
                raise
            except Refusal as problem:
                problems.append(f"Row {row.number}: {problem}")
        refuse_problems(problems)
        return texts

    def _has_machine_columns(self) -> bool:
        """They count beside a text column only if that is said to be all human."""
        if "body" in self.columns and source_name(self.layout.all_from) != HUMAN:
            return False
        return "text1" not in self.columns and ("machine" in self.columns or bool(self.generator_columns))

    def _used_columns(self) -> set[str]:
        if "body" in self.columns:
            unused = {"human", "text1", "text2"}
            if self.layout.all_from and not self._source_column_repeats(self.layout.all_from):
                unused.add("source")
        elif "text1" in self.columns:
            unused = {"human", "generator"}
        elif "human" in self.columns or self._has_machine_columns():
            unused = {"text2", "source"} if "generator" in self.columns else {"text2"}
        else:
            unused = {"text2", "source", "generator"}
        if self.layout.split:
            unused.add("split")
        if not self._has_machine_columns():
            unused.add("machine")

        used = {theirs for ours, theirs in self.columns.items() if ours not in unused}
        return used | set(self.generator_columns) if self._has_machine_columns() else used

    def _source_column_repeats(self, source: str) -> bool:
        values = set(self.table.values(self.columns["source"])) if "source" in self.columns else set()
        return set(map(source_name, values)) == {source_name(source)}

    def _require_sources(self) -> None:
        have = self.columns.keys()
        if have >= {"text1", "text2"} and "source" not in have:
            raise Refusal("These are pairs. Add their truth file (on the command line: --truth FILE).")
        if "body" in have and "source" not in have and not self.layout.all_from:
            raise Refusal(
                "The file has no source column. Choose one, or say who wrote all of it "
                "(on the command line: --column source=NAME, or --source human)."
            )
        if have >= {"body", "source"} and self.layout.all_from:
            values = {source_name(label(value)) for value in set(self.table.values(self.columns["source"]))} - {""}
            is_mixed = len(values) > 1 and (HUMAN in values or all(map(is_unclear, values)))
            all_human = source_name(self.layout.all_from) == HUMAN
            if is_mixed or (any(map(means_a_machine, values)) if all_human else HUMAN in values):
                raise Refusal(
                    f"The column “{self.columns['source']}” gives the rows other sources, so they cannot all be "
                    f"{self.layout.all_from}. Use the column, or choose none (on the command line: --column source=)."
                )

    def _require_texts(self) -> None:
        have = self.columns.keys()
        if "body" in have or have >= {"text1", "text2"} or ("human" in have and self._has_machine_columns()):
            return
        others = {*self.table.columns, *self.table.unnamed} - self._used_columns() - self.ignored
        long = [name for name in sorted(others) if any(len(r.cells[name]) > LONG_CELL for r in self.table.rows[:50])]
        if self._has_machine_columns():
            if source_name(self.layout.all_from) == HUMAN:
                raise Refusal(
                    "Choose the column that holds the human texts (on the command line: --column human=NAME)."
                )
            unexplained = [name for name in long if not ABOUT_A_TEXT.search(name)]
            if unexplained and "human" not in self.layout.columns:
                raise Refusal(
                    f"If the column “{unexplained[0]}” holds the human texts, choose it. Otherwise say that there are "
                    f"none (on the command line: --column human={unexplained[0]}, or --column human=)."
                )
            return

        # Headlines alone are prompts, unless the bodies stand in a column that we did not recognise.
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
        for name in sorted(self._used_columns() - truth_of_pairs - self.list_columns):
            if holds_lists(self.table, name):
                raise Refusal(f"The column “{name}” holds a list or an object, not one value. Choose another column.")

    def _versions(self, row: Row, cells: Mapping[str, str], sources: Mapping[str, str]) -> list[Version]:
        if "body" in self.columns:
            source = source_name(self.layout.all_from)
            source = source or sources.get(label(cells["source"]), "" if cells["body"] else HUMAN)
            if source and source != HUMAN:
                source = _generator(cells["generator"] or source)
            versions = self._versions_in(row, self.columns["body"], "", source) or [Version("", source, "")]
        elif "text1" in self.columns:
            first, second = (HUMAN, MACHINE) if first_is_human(cells["source"]) else (MACHINE, HUMAN)
            return [Version("-1", first, cells["text1"]), Version("-2", second, cells["text2"])]
        elif "human" in self.columns:
            versions = self._versions_in(row, self.columns["human"], "-human", HUMAN)
        else:
            versions = []

        if self._has_machine_columns():
            versions += self._machine_versions(row, cells)
            return versions or [Version("", MACHINE, "")]
        return versions or [Version("", HUMAN, "")]

    def _machine_versions(self, row: Row, cells: Mapping[str, str]) -> Iterator[Version]:
        if cells["machine"]:
            declared = source_name(self.layout.all_from)
            named = cells["generator"] or ("" if "body" in self.columns else cells["source"])
            generator = _generator(named or (declared if declared != HUMAN else "") or MACHINE)
            yield from self._versions_in(row, self.columns["machine"], "-machine", generator)
        for column, name in self.generator_columns.items():
            if row.cells[column]:
                yield from self._versions_in(row, column, f"-{column}", _generator(name))

    def _versions_in(self, row: Row, column: str, suffix: str, source: str) -> list[Version]:
        if column not in self.list_columns:
            return [Version(suffix, source, row.cells[column])]
        texts = texts_in(row.cells[column], column, self.layout.lists)
        return [Version(suffix if n == 1 else f"{suffix}-{n}", source, text) for n, text in enumerate(texts, 1)]

    def _texts_of(self, cells: Mapping[str, str], versions: list[Version]) -> Iterator[Text]:
        split = SPLIT_NAMES.get(plain(self.layout.split or cells["split"]))
        if split is None:
            raise Refusal(f"the split “{cells['split'][:40]}” is not one of {', '.join(SPLITS)}.")
        # Without an id the content is the id, so that importing the file again adds nothing.
        own = versions[:1] if "body" in self.columns else versions
        content = [part for version in own for part in (version.source, version.cell)]
        key = str(cells["id"]) or digest_of(cells["headline"], *content)[:16]
        boundary = cells["boundary"]
        if boundary and all(version.source == HUMAN for version in versions):
            _check_all_human(versions[0].cell, boundary)

        for version in versions:
            body = body_of(version.cell)
            is_bounded = boundary and version.source != HUMAN
            yield Text(
                key=key + version.id_suffix,
                source=version.source,
                story=str(cells["story"]) or key,
                split=split,
                headline=str(cells["headline"]),
                subheading=str(cells["subheading"]),
                original=body,
                body=body,
                original_boundary=boundary_in(version.cell, boundary) if is_bounded else None,
                left_out=LeftOut.BY_HAND if cells["left_out"] else "",
            )


def _with_known_humans(versions: list[Text], humans: dict[str, Text]) -> list[Text]:
    """A human text that stands in several rows, once per generator, is one article and one story."""
    human = next((text for text in versions if not text.is_machine), None)
    if not human or len(versions) == 1:
        return versions
    first = humans.setdefault(human.body or human.headline, human)
    return [first if text is human else replace(text, story=first.story) for text in versions]


def _check_all_human(cell: str, boundary: str) -> None:
    if boundary_in(cell, boundary) < len(body_of(cell)):
        raise Refusal(
            "the text is called human, but its boundary says that a machine wrote some of it. "
            "Name the generator as its source, or leave the boundary empty."
        )


def _generator(name: str) -> str:
    if source_name(name) == HUMAN:
        raise Refusal(f"a machine text has “{name}” as its generator.")
    return source_name(name)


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
