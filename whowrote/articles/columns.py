"""Which of a file's columns hold the texts, and which say who wrote them."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from whowrote.articles.exporting import EXPORT_HEADER
from whowrote.articles.models import NAME_LENGTH
from whowrote.articles.sources import MACHINE, is_code, is_unclear, label, means_a_machine, names_a_model, source_name
from whowrote.articles.text.recipe import HUMAN, SPLITS
from whowrote.errors import Refusal
from whowrote.options import build
from whowrote.tables.reading import AS_FOUND, Reading
from whowrote.tables.table import FileTable, plain

GENERATOR_COLUMNS = ["generator", "model", "model_name", "llm"]
COLUMNS = {
    "body": ["text", "full_text", "content", "article_text", "tekst", "текст"],
    "source": ["label", "class", "true_label", *GENERATOR_COLUMNS],
    "generator": [],
    "id": ["text_id", "article_id", "article"],
    "headline": ["title", "header", "headers", "heading", "overskrift", "заголовок"],
    "subheading": ["subtitle", "sub_header", "subheader", "subheadline", "standfirst"],
    "story": ["story_id"],
    "split": [],
    "human": ["human_text", "human_body", "human_answer", "human_answers", "human_story", "human_essay"],
    "machine": ["machine_text", "machine_body", "ai_text", "generated_text", "ai_answers", "machine_answers"],
    "text1": [],
    "text2": [],
    "left_out": [],
    "boundary": [],
}
OTHER_TEXT_COLUMNS = [
    *("article", "story", "essay", "abstract", "review", "review_text", "poem", "dialogue", "code", "post"),
    *("answer", "response", "generation", "completion", "output"),
]
"""The text where no other column is, if they hold texts: an article or a story can as well be a number."""
CODED_SOURCE_COLUMNS = ["generated", "is_generated", "ai_generated", "is_ai", "is_machine", "is_human"]
OTHER_GENERATOR_COLUMNS = ["origin", "src", "generated_by", "source_model", "system", "engine", "author"]
"""They name the generator if they name models."""
LONGEST_KEY = 80
PART_COLUMN = "file_or_sheet"
SPLIT_NAMES = {name: name for name in SPLITS} | {
    "": "test",
    "fine_tune": "finetune",
    "training": "train",
    "testing": "test",
    "val": "validation",
    "valid": "validation",
    "dev": "validation",
}
TEXT_SUFFIX = re.compile(r"_(text|body|answer|response|output|version|completion)s?$")
ABOUT_A_TEXT = re.compile(
    r"prompt|question|instruction|title|headline|note|comment|reason|explanation|setting|date|time|error"
)


@dataclass
class Layout:
    """What the researcher says about a file, where its own column names do not say it."""

    columns: Mapping[str, str] = field(default_factory=dict)
    sources: Mapping[str, str] = field(default_factory=dict)
    """From a value of the source column to a source."""
    all_from: str = ""
    split: str = ""
    paired_rows: bool = False
    generator_columns: Mapping[str, str] | None = None
    """From a column of machine texts to their generator, which may be empty for the column's own name."""
    reading: Reading = AS_FOUND
    lists: str = ""
    """Whether a list in a cell holds several texts, or the lines or paragraphs of one."""
    ignored: Sequence[str] = ()
    """Columns to leave out."""

    @classmethod
    def from_arguments(cls, given: Mapping[str, Any]) -> "Layout":
        """From `column` entries such as body=text, and `source` entries such as 1=human or just human."""

        def sides(entries: list[str]) -> dict[str, str]:
            return {left.strip(): right.strip() for left, _, right in (each.partition("=") for each in entries)}

        sources = given.get("source", [])
        if lone := [each for each in given.get("column", []) if "=" not in each]:
            raise Refusal(f"The column “{lone[0]}” needs an = sign, as in body=text.")
        return cls(
            columns=sides(given.get("column", [])),
            sources=sides([each for each in sources if "=" in each]),
            all_from=next((each for each in sources if "=" not in each), ""),
            split=given.get("split", ""),
            paired_rows=given.get("paired_rows", False),
            generator_columns=sides(given["generator_column"]) if given.get("generator_column") else None,
            reading=build(Reading, given),
            lists=given.get("lists", ""),
            ignored=given.get("ignore_column", ()),
        )


def is_export(table: FileTable) -> bool:
    return set(EXPORT_HEADER) <= set(table.columns)


def find_columns(
    table: FileTable, layout: Layout, named: Mapping[str, str] | None = None, ignored: Collection[str] = ()
) -> dict[str, str]:
    """The file's column for each of ours. Those about the text and the author are found by their values too.

    `named` are the columns that the names of files and folders gave.
    """
    chosen = {**(named or {}), **layout.columns}
    unchosen = set(ignored) - {plain(name) for name in chosen.values()}
    table = replace(table, columns=[name for name in table.columns if name not in unchosen])
    columns = table.match(COLUMNS, {"source": "", "generator": ""} | chosen)
    if columns.keys().isdisjoint({"body", "human", "machine", "text1"}) and "body" not in chosen:
        columns = table.match(COLUMNS, {"source": "", "generator": ""} | _text_columns(table, chosen) | chosen)
    for ours in ("id", "story"):
        if columns.get(ours) in OTHER_TEXT_COLUMNS and ours not in chosen and _holds_long_texts(table, columns[ours]):
            del columns[ours]

    if "machine" in columns and columns.keys().isdisjoint({"body", "human"}) and _has_both_classes(table, columns):
        columns["body"] = columns.pop("machine")

    holds_versions = ("human" in columns or "machine" in columns) and "body" not in columns
    if "source" not in chosen and not holds_versions and (name := _source_column(table, columns)):
        columns["source"] = name
    wants_generators = "generator" not in chosen and _lacks_generators(table, columns, layout)
    if wants_generators and (name := _generator_column(table, columns)):
        columns["generator"] = name
    return columns


def find_generator_columns(
    table: FileTable, columns: Mapping[str, str], layout: Layout, ignored: Collection[str]
) -> dict[str, str]:
    """The further columns that each hold a generator's version of the row's story, with that generator."""
    has_a_source_per_row = "body" in columns and "source" in columns and source_name(layout.all_from) != HUMAN
    if has_a_source_per_row or "text1" in columns:
        if any(layout.generator_columns or ()):
            raise Refusal(
                "A column per generator goes with a column of human texts, in place of the text column "
                "(on the command line: --column human=NAME --column body=)."
            )
        return {}
    if layout.generator_columns is None:
        chosen = {name: "" for name in table.columns if name not in ignored and _holds_a_generators_texts(table, name)}
    else:
        chosen = {table.column_named(name): given for name, given in layout.generator_columns.items() if name}
    return {name: given or TEXT_SUFFIX.sub("", name) for name, given in chosen.items() if name not in columns.values()}


def _text_columns(table: FileTable, chosen: Mapping[str, str]) -> dict[str, str]:
    """Where no column has one of the usual names. Of several that may hold the text, none is taken."""
    free = set(table.columns) - {plain(name) for name in chosen.values()}
    if {"original", "sampled"} <= free:
        # Fast-DetectGPT's files, and those of the detectors that followed it.
        return {"human": "original", "machine": "sampled"}
    found = [name for name in OTHER_TEXT_COLUMNS if name in free and _holds_texts(table, name)]
    if len(found) == 1 or found[:1] == ["article"]:
        return {"body": found[0]}
    return {}


def _holds_texts(table: FileTable, name: str) -> bool:
    values = table.values(name)
    texts = [value for value in values if len(value.split(maxsplit=3)) > 3 or len(value.encode()) > LONGEST_KEY]
    return len(texts) > len(values) / 2


def _has_both_classes(table: FileTable, columns: Mapping[str, str]) -> bool:
    """So that a column called “generated_text” does not make every row a machine's."""
    name = _source_column(table, columns)
    values = set(table.values(name)) if name else set()
    return HUMAN in map(source_name, values) or (len(values) > 1 and all(map(is_code, values)))


def _holds_long_texts(table: FileTable, name: str) -> bool:
    return any(len(row.cells[name]) > NAME_LENGTH for row in table.rows)


def _source_column(table: FileTable, columns: Mapping[str, str]) -> str | None:
    """In news data, a column named “source” often holds the outlet, and another one who wrote the text."""

    def merit(name: str) -> tuple[bool, bool, bool, bool]:
        values = set(table.values(name))
        is_coded = bool(values) and all(map(is_unclear, values))
        has_humans, has_machines = HUMAN in map(source_name, values), any(map(means_a_machine, values))
        # An export can have an attribute called “label”.
        is_ours = name == "source" and is_export(table) and (has_humans or has_machines)
        return has_humans, is_ours, is_coded, has_machines

    coded = [name for name in CODED_SOURCE_COLUMNS if name in table.columns and all(map(is_code, table.values(name)))]
    names = ["source", *COLUMNS["source"], *coded]
    return max(
        (name for name in names if name in table.columns and name not in columns.values()), key=merit, default=None
    )


def _lacks_generators(table: FileTable, columns: Mapping[str, str], layout: Layout) -> bool:
    """Whether nothing else tells the machine texts' generators apart."""
    if "body" not in columns:
        return "machine" in columns and "source" not in columns
    if layout.all_from:
        return source_name(layout.all_from) == MACHINE
    if "source" not in columns or any(map(names_a_model, layout.sources.values())):
        return False
    values = {label(value) for value in set(table.values(columns["source"])) if source_name(value) != HUMAN}
    if not values:
        return False
    if columns["source"] == "source" and is_export(table):
        # It names each generator, whatever an attribute called “model” says.
        return all(is_code(value) or source_name(value) == MACHINE for value in values)
    return all(map(is_code, values)) or (len(values) == 1 and not any(map(names_a_model, values)))


def _generator_column(table: FileTable, columns: Mapping[str, str]) -> str | None:
    for name in [*GENERATOR_COLUMNS, "source", *COLUMNS["source"], *OTHER_GENERATOR_COLUMNS]:
        if name in table.columns and name not in columns.values():
            values = set(table.values(name))
            are_names = name not in OTHER_GENERATOR_COLUMNS or not (is_export(table) or _holds_texts(table, name))
            if values and are_names and (name in GENERATOR_COLUMNS or any(map(names_a_model, values))):
                return name
    return None


def _holds_a_generators_texts(table: FileTable, name: str) -> bool:
    if not means_a_machine(TEXT_SUFFIX.sub("", name)) or ABOUT_A_TEXT.search(name) or name in GENERATOR_COLUMNS:
        return False
    values = table.values(name)
    texts = [value for value in values if " " in value or not value.isascii()]
    return len(texts) > len(values) / 2
