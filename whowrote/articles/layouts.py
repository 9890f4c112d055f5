"""From the rows of a user's file to articles, whichever way the file is laid out."""

import difflib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from whowrote.articles.models import NAME_LENGTH, TEXT_LENGTH, digest_of
from whowrote.articles.text.recipe import HUMAN, SPLITS, LeftOut, Text
from whowrote.errors import Refusal, refuse_problems
from whowrote.tables.reader import MISSING, File, Row, Table, parse_number, plain, read_table

COLUMNS = {
    "body": ["text", "full_text", "content", "article_text", "tekst", "текст"],
    "source": ["label", "class", "true_label", "generator", "model"],
    "id": ["text_id", "article_id", "article"],
    "headline": ["title", "header", "headers", "heading", "overskrift", "заголовок"],
    "subheading": ["subtitle", "sub_header", "subheader", "subheadline", "standfirst"],
    "story": ["story_id"],
    "split": [],
    "human": ["human_text", "human_body"],
    "machine": ["machine_text", "machine_body", "ai_text", "generated_text"],
    "text1": [],
    "text2": [],
    "left_out": [],
}
TRUTH_COLUMNS: dict[str, list[str]] = {"id": [], "is_human": [], "source": ["label"]}
HUMAN_NAMES = {HUMAN, "h", "humans", "human_written", "real"}
MACHINE_NAMES = {"machine", "m"}
CODE = re.compile(r"-?\d+|true|false|yes|no|y|n")
SPLIT_NAMES = {name: name for name in SPLITS} | {
    "": "test",
    "fine_tune": "finetune",
    "training": "train",
    "testing": "test",
    "val": "validation",
    "valid": "validation",
    "dev": "validation",
}


@dataclass
class Layout:
    """What the researcher says about a file, where its own column names do not say it."""

    columns: Mapping[str, str] = field(default_factory=dict)
    sources: Mapping[str, str] = field(default_factory=dict)
    """From a value of the source column to a source."""
    all_from: str = ""
    split: str = ""
    paired_rows: bool = False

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
        )


def source_name(value: str) -> str:
    name = plain(label(value).strip(".!?"))
    return HUMAN if name in HUMAN_NAMES else "machine" if name in MACHINE_NAMES else value.strip()


def label(value: str) -> str:
    """A source value without regard to how it is typed, so that 1, 1.0 and 1,0 are one label."""
    try:
        return f"{parse_number(value):g}"
    except ValueError:
        return unicodedata.normalize("NFKC", value).strip().casefold()


def is_unclear(value: str) -> bool:
    """A code, or a slip of the pen for “human”, which must not pass for a generator's name."""
    key = label(value)
    nearly_human = source_name(key) != HUMAN and (
        key.startswith(HUMAN) or difflib.get_close_matches(key, [HUMAN], cutoff=0.75)
    )
    return bool(CODE.fullmatch(key) or nearly_human)


class Sheet:
    """A file of articles, read but not yet stored."""

    def __init__(self, file: File, layout: Layout, truth: File | None = None) -> None:
        self.layout = layout
        self.table = read_table(file, COLUMNS, also=layout.columns.values())
        for row in self.table.rows:
            row.cells.update({name: "" for name, cell in row.cells.items() if cell in MISSING})
        self.columns = self.table.match(COLUMNS, layout.columns)
        if "source" not in layout.columns and (column := self._likeliest_source_column()):
            self.columns["source"] = column
        if truth:
            self._join(read_table(truth, TRUTH_COLUMNS))

    def source_values(self) -> dict[str, int]:
        """Each value of the source column as first spelled, with its number of rows."""
        if self.layout.all_from or "source" not in self.columns or "body" not in self.columns:
            return {}
        values = [value for row in self.table.rows if (value := row.cells[self.columns["source"]])]
        counts = Counter(map(label, values))
        spelled = {label(value): value for value in reversed(values)}
        return {spelled[key]: count for key, count in counts.items()}

    def sources(self, pool_has_humans: bool) -> dict[str, str]:
        """The source for each label. Which of 0 and 1 is human is asked, never guessed."""
        values = list(self.source_values())
        told = {label(value): source_name(name) for value, name in self.layout.sources.items()}
        listed = ", ".join(f"“{value}”" for value in values[:15])
        if strangers := told.keys() - set(map(label, values)):
            raise Refusal(f"No row has the source “{min(strangers)}”. The file has: {listed or 'none'}.")
        found = {label(value): told.get(label(value)) or source_name(value) for value in values}
        unclear = [key for key in found if key not in told and is_unclear(key)]
        if len(unclear) == 1 and len(found) == 2 and told:
            found[unclear.pop()] = "machine" if HUMAN in found.values() else HUMAN
        no_human = len(found) > 1 and HUMAN not in found.values() and not (told or pool_has_humans)
        if unclear or no_human:
            listed = ", ".join(f"“{value}”" for value in values if label(value) in unclear[:15]) or listed
            raise Refusal(
                f"The column “{self.columns['source']}” holds {listed}. Say which value means human and "
                "what the others mean (on the command line: --source VALUE=human, or VALUE=machine)."
            )
        return found

    def texts(self, pool_has_humans: bool = False) -> list[tuple[int, Text]]:
        """Each article with its row number."""
        self._require_columns()
        sources = self.sources(pool_has_humans)
        texts, problems = [], []
        first_of_pair, humans = "", dict[str, Text]()
        for index, row in enumerate(self.table.rows):
            cells = dict.fromkeys(COLUMNS, "") | {ours: row.cells[theirs] for ours, theirs in self.columns.items()}
            try:
                versions = list(self._texts_of(cells, sources))
                if len(versions) > 1:
                    human = next(text for text in versions if not text.is_machine)
                    # A human text that stands in several rows, once per generator, is one article and one story.
                    first = humans.setdefault(human.body, human)
                    versions = [first if text is human else replace(text, story=first.story) for text in versions]
                for text in versions:
                    if self.layout.paired_rows:
                        text.story = first_of_pair = first_of_pair if index % 2 else text.story
                    texts.append((row.number, _checked(text)))
            except Refusal as problem:
                problems.append(f"Row {row.number}: {problem}")
        refuse_problems(problems)
        return texts

    def _likeliest_source_column(self) -> str | None:
        """In news data, a column named “source” often holds the outlet, and another one who wrote the text."""

        def merit(name: str) -> tuple[bool, bool]:
            values = {row.cells[name] for row in self.table.rows} - {""}
            return HUMAN in map(source_name, values), bool(values) and all(map(is_unclear, values))

        free = set(self.table.columns) - {theirs for ours, theirs in self.columns.items() if ours != "source"}
        return max((name for name in ["source", *COLUMNS["source"]] if name in free), key=merit, default=None)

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
            if len(values) > 1 and (HUMAN in values or all(map(is_unclear, values))):
                raise Refusal(
                    f"The column “{self.columns['source']}” gives the rows different sources, so they cannot all be "
                    f"{self.layout.all_from}. Use the column, or choose none (on the command line: --column source=)."
                )
        if "body" in have or have >= {"text1", "text2"} or have >= {"human", "machine"}:
            return
        # Headlines alone are prompts, unless the bodies stand in a column that we did not recognise.
        others = set(self.table.columns) - set(self.columns.values())
        long = [name for name in sorted(others) if any(len(r.cells[name]) > 300 for r in self.table.rows[:50])]
        if "headline" not in have or (long and "body" not in self.layout.columns):
            raise Refusal(
                f"Choose the column that holds the text (on the command line: --column body={(long or ['NAME'])[0]}). "
                f"The file has: {', '.join(name[:40] for name in self.table.columns[:30])}."
            )

    def _texts_of(self, cells: dict[str, str], sources: Mapping[str, str]) -> Iterator[Text]:
        split = SPLIT_NAMES.get(plain(self.layout.split or cells["split"]))
        if split is None:
            raise Refusal(f"the split “{cells['split'][:40]}” is not one of {', '.join(SPLITS)}.")
        declared = source_name(self.layout.all_from)
        if "body" in self.columns:
            source = declared or sources.get(label(cells["source"]), "" if cells["body"] else HUMAN)
            versions = [("", source, cells["body"])]
        elif "text1" in self.columns:
            first_is_human = _first_is_human(cells["source"])
            order = (HUMAN, "machine") if first_is_human else ("machine", HUMAN)
            versions = [("-1", order[0], cells["text1"]), ("-2", order[1], cells["text2"])]
        elif "human" in self.columns:
            generator = source_name(cells["source"]) or (declared if declared != HUMAN else "") or "machine"
            versions = [("-human", HUMAN, cells["human"])]
            versions += [("-machine", generator, cells["machine"])] if cells["machine"] else []
        else:
            versions = [("", HUMAN, "")]
        # Without an id the content is the id, so that importing the file again adds nothing.
        key = cells["id"] or digest_of(cells["headline"], *(part for v in versions for part in v[1:]))[:16]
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

    def _join(self, truth: Table) -> None:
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
