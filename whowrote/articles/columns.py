"""Which of a file's columns hold the texts, and which say who wrote them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from whowrote.articles.sources import MACHINE, is_code, is_unclear, label, means_a_machine, names_a_model, source_name
from whowrote.articles.text.recipe import HUMAN
from whowrote.errors import Refusal
from whowrote.options import build
from whowrote.tables.reading import AS_FOUND, Reading
from whowrote.tables.table import FileTable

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
    "human": ["human_text", "human_body", "human_answer", "human_answers"],
    "machine": ["machine_text", "machine_body", "ai_text", "generated_text"],
    "text1": [],
    "text2": [],
    "left_out": [],
}
TEXT_SUFFIX = re.compile(r"_(text|body|answer|response|output|version)s?$")
ABOUT_A_TEXT = re.compile(r"prompt|instruction|title|headline|note|comment|reason|explanation|setting|date|time|error")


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
        )


def find_columns(table: FileTable, layout: Layout) -> dict[str, str]:
    """The file's column for each of ours. Those about the author are found by their values too."""
    columns = table.match(COLUMNS, {"source": "", "generator": ""} | dict(layout.columns))
    holds_both = "human" in columns and "body" not in columns
    if "source" not in layout.columns and not holds_both and (name := _source_column(table, columns)):
        columns["source"] = name
    wants_generators = "generator" not in layout.columns and _lacks_generators(table, columns, layout)
    if wants_generators and (name := _generator_column(table, columns)):
        columns["generator"] = name
    return columns


def find_generator_columns(table: FileTable, columns: Mapping[str, str], layout: Layout) -> dict[str, str]:
    """Where a row holds a human text, the further columns that hold a generator's version, each with its name."""
    if "human" not in columns or "body" in columns:
        if any(layout.generator_columns or ()):
            raise Refusal(
                "A column per generator goes with a column of human texts, in place of the text column "
                "(on the command line: --column human=NAME --column body=)."
            )
        return {}
    if layout.generator_columns is None:
        chosen = {name: "" for name in table.columns if _holds_a_generators_texts(table, name)}
    else:
        chosen = {table.column_named(name): given for name, given in layout.generator_columns.items() if name}
    return {name: given or TEXT_SUFFIX.sub("", name) for name, given in chosen.items() if name not in columns.values()}


def _source_column(table: FileTable, columns: Mapping[str, str]) -> str | None:
    """In news data, a column named “source” often holds the outlet, and another one who wrote the text."""

    def merit(name: str) -> tuple[bool, bool, bool]:
        values = set(table.values(name))
        is_coded = bool(values) and all(map(is_unclear, values))
        return HUMAN in map(source_name, values), is_coded, any(map(means_a_machine, values))

    free = [name for name in ["source", *COLUMNS["source"]] if name in table.columns and name not in columns.values()]
    return max(free, key=merit, default=None)


def _lacks_generators(table: FileTable, columns: Mapping[str, str], layout: Layout) -> bool:
    """Whether nothing else tells the machine texts' generators apart."""
    if "body" not in columns:
        return "machine" in columns and "source" not in columns
    if layout.all_from:
        return source_name(layout.all_from) == MACHINE
    if "source" not in columns or any(map(names_a_model, layout.sources.values())):
        return False
    values = {label(value) for value in set(table.values(columns["source"])) if source_name(value) != HUMAN}
    return all(map(is_code, values)) or (len(values) == 1 and not any(map(names_a_model, values)))


def _generator_column(table: FileTable, columns: Mapping[str, str]) -> str | None:
    for name in [*GENERATOR_COLUMNS, "source", *COLUMNS["source"]]:
        if name in table.columns and name not in columns.values():
            values = set(table.values(name))
            if values and (name in GENERATOR_COLUMNS or any(map(names_a_model, values))):
                return name
    return None


def _holds_a_generators_texts(table: FileTable, name: str) -> bool:
    if not means_a_machine(TEXT_SUFFIX.sub("", name)) or ABOUT_A_TEXT.search(name) or name in GENERATOR_COLUMNS:
        return False
    values = table.values(name)
    texts = [value for value in values if " " in value or not value.isascii()]
    return len(texts) > len(values) / 2
