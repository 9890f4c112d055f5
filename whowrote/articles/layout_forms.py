"""The preview's questions. Their fields follow the file: its sheets, its columns and its labels."""

from collections.abc import Collection, Iterable
from typing import Any

from django import forms
from django.http import QueryDict

from whowrote.articles.columns import COLUMNS
from whowrote.articles.layouts import Layout, Sheet
from whowrote.articles.sources import MACHINE, source_name
from whowrote.articles.text.recipe import HUMAN, SPLITS
from whowrote.errors import Refusal
from whowrote.options import build
from whowrote.tables.reader import File, has_an_encoding, part_names
from whowrote.tables.reading import Reading
from whowrote.web.forms import PageForm

MOST_LABELS = 40
HEADLINES_ONLY = "(headlines only)"
MACHINES_ONLY = "(machine texts only)"
LIST_CHOICES = [
    ("", "(as the column's name says)"),
    ("texts", "several texts"),
    ("lines", "the lines of one text"),
    ("paragraphs", "the paragraphs of one text"),
]
COLUMN_LABELS = {
    "body": "Text",
    "source": "Who wrote it",
    "generator": "Generator, if it has a column of its own",
    "headline": "Headline",
    "subheading": "Subheading",
    "id": "Id",
    "story": "Story",
    "split": "Split",
    "boundary": "Boundary: how many characters are human",
    "human": "Human text, if a row holds both",
    "machine": "Machine text, if a row holds both",
}
ENCODINGS = [
    *("UTF-8", "UTF-16", "MacRoman", "ISO-8859-2", "ISO-8859-15", "KOI8-R", "GB18030", "Big5", "CP932", "CP949"),
    *(f"Windows-{page}" for page in range(1250, 1259)),
    *("cp437", "cp850", "cp852", "cp865", "cp866"),
]


class ReadingForm(PageForm):
    """The sheets, header row and encoding. An empty field leaves it to the reader."""

    header_row = forms.IntegerField(
        min_value=0, required=False, help_text="Leave it empty to have it found. 0 means that there is none."
    )

    def __init__(self, file: File, posted: QueryDict) -> None:
        super().__init__(posted)
        if parts := part_names(file, COLUMNS):
            self.fields["sheet"] = forms.MultipleChoiceField(
                choices=_choices(parts),
                widget=forms.CheckboxSelectMultiple,
                label="Sheets or files",
                help_text="Tick none to have them found.",
                required=False,
            )
        if has_an_encoding(file):
            self.fields["encoding"] = forms.CharField(required=False)
            self.offer_encodings([])
        self.order_fields(["sheet", "encoding"])

    def offer_encodings(self, likely: Iterable[str]) -> None:
        if "encoding" in self.fields:
            names = [*likely, *ENCODINGS, *filter(None, [self.data.get("encoding")])]
            self.fields["encoding"].widget = forms.Select(choices=[("", "(as found)"), *_choices(names)])

    def reading(self) -> Reading:
        if not self.is_valid():
            raise Refusal("The sheets or the header row cannot be used as they are given.")
        return build(Reading, self.cleaned_data)

    def state(self) -> str:
        """Sent back with the page, to tell whether it is still the reading that was shown."""
        return repr([self[name].data or "" for name in self.fields])

    def was_changed(self) -> bool:
        return self.data.get("shown_reading", self.state()) != self.state()


def layout_from(posted: QueryDict, reading: Reading, *, has_truth: bool) -> Layout:
    columns = {name: str(posted[name]) for name in COLUMN_LABELS if name in posted}
    if has_truth:
        columns.pop("source", None)
    # A text column that was merely not chosen is no wish to import the headlines, or the machine texts, alone.
    if columns.get("human") == MACHINES_ONLY:
        columns |= {"human": "", "body": ""}
    elif columns.get("body") == HEADLINES_ONLY:
        columns["body"] = ""
    elif columns.get("body") == "" and not columns.get("human"):
        del columns["body"]
        columns.pop("human", None)

    generator_columns = None
    if "shown_generator_columns" in posted and not (columns.get("body") and columns.get("source")):
        generator_columns = dict.fromkeys(posted.getlist("generator_columns"), "")
    lists = str(posted.get("lists", ""))
    return Layout(
        columns,
        split=str(posted.get("whole_split", "")),
        paired_rows="paired_rows" in posted,
        generator_columns=generator_columns,
        reading=reading,
        lists=lists if lists in dict(LIST_CHOICES) else "",
        ignored=posted.getlist("ignored"),
    )


class LayoutForm(PageForm):
    """A choice among the file's columns for each of ours, and one for each label in it."""

    def __init__(self, sheet: Sheet, posted: QueryDict, pool_sources: Collection[str]) -> None:
        self.sheet = sheet
        self.labels = dict(list(sheet.labels.counts().items())[:MOST_LABELS])
        meanings = sheet.labels.meanings(pool_sources)
        self.meanings = {value: meanings[value] for value in self.labels}
        values: dict[str, Any] = {f"label {value}": meaning for value, meaning in self.meanings.items()}
        values |= posted.dict()
        values |= {name: sheet.columns.get(name, "") for name in COLUMN_LABELS}
        values["generator_columns"] = list(sheet.generator_columns)
        if posted.get("body") == HEADLINES_ONLY:
            values["body"] = HEADLINES_ONLY
        if posted.get("human") == MACHINES_ONLY:
            values["human"] = MACHINES_ONLY
        values["ignored"] = sorted(sheet.ignored)
        super().__init__(values, use_required_attribute=False)

        names = [*sheet.table.columns, *sheet.table.unnamed, *sheet.columns.values()]
        for name, text in COLUMN_LABELS.items():
            besides = {"body": [HEADLINES_ONLY], "human": [MACHINES_ONLY]}.get(name, [])
            choices = [("", "(none)"), *_choices([*names, *besides])]
            self.fields[name] = forms.ChoiceField(choices=choices, label=text, required=False)
            if name == "source":
                self._add_source_fields()
        if sheet.list_columns:
            self.fields["lists"] = forms.ChoiceField(choices=LIST_CHOICES, label="A list holds", required=False)
        if sheet.generator_columns or ("human" in sheet.columns and "body" not in sheet.columns):
            self.fields["generator_columns"] = forms.MultipleChoiceField(
                choices=_choices(name for name in names if name not in sheet.columns.values()),
                widget=forms.CheckboxSelectMultiple,
                label="Columns that each hold one generator's texts",
                required=False,
            )
        if further := [*sheet.further_columns().names, *sheet.ignored]:
            self.fields["ignored"] = forms.MultipleChoiceField(
                choices=[(name, f"Leave out “{name[:60]}”") for name in dict.fromkeys(names) if name in further],
                widget=forms.CheckboxSelectMultiple,
                label="Further columns",
                help_text="The others are kept as attributes.",
                required=False,
            )
        splits = [("", "(as the file says, or else test)"), *_choices(SPLITS)]
        self.fields["whole_split"] = forms.ChoiceField(
            choices=splits, label="Put every row in the split", required=False
        )
        self.fields["paired_rows"] = forms.BooleanField(label="Each two rows are one story", required=False)

        rare = [name for name in ("generator", "human", "machine", "boundary") if name not in sheet.columns]
        if "body" not in sheet.columns and (sheet.generator_columns or "machine" in sheet.columns):
            rare = [name for name in rare if name != "human"]
        self.folded = ("subheading", "id", "story", "split", "whole_split", "paired_rows", "ignored", *rare)

    def apply_sources(self) -> None:
        """Tell the sheet who wrote what. What the form only repeats from the file is no answer."""
        chosen = {value: self.data[f"label {value}"] for value in self.labels}
        layout = self.sheet.layout
        layout.sources = {value: name for value, name in chosen.items() if name and name != self.meanings[value]}
        if "all_from" in self.fields:
            layout.all_from = self.data.get("all_from", "").strip()

    def _add_source_fields(self) -> None:
        for value, count in self.labels.items():
            self.fields[f"label {value}"] = forms.ChoiceField(
                choices=[("", "(choose)"), *_choices([HUMAN, MACHINE, source_name(value)])],
                label=f"“{value[:40]}” ({count:,} rows) means",
                required=False,
            )
        if not self.labels:
            self.fields["all_from"] = forms.CharField(
                label="All of it was written by", help_text="human, or the generator's name.", required=False
            )


def _choices(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name[:60]) for name in dict.fromkeys(names)]
