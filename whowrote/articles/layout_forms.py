"""The preview's questions. Their fields follow the file: its sheets, its columns and its labels."""

from collections.abc import Collection, Iterable
from typing import Any

from django import forms
from django.http import QueryDict

from whowrote.articles.layouts import Layout, Sheet
from whowrote.articles.sources import MACHINE, source_name
from whowrote.articles.text.recipe import HUMAN, SPLITS
from whowrote.errors import Refusal
from whowrote.options import build
from whowrote.tables.reader import File, is_workbook
from whowrote.tables.reading import Reading
from whowrote.tables.workbooks import sheet_names
from whowrote.web.forms import PageForm

MOST_LABELS = 40
HEADLINES_ONLY = "(headlines only)"
COLUMN_LABELS = {
    "body": "Text",
    "source": "Who wrote it",
    "generator": "Generator, if it has a column of its own",
    "headline": "Headline",
    "subheading": "Subheading",
    "id": "Id",
    "story": "Story",
    "split": "Split",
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
        if is_workbook(file):
            self.fields["sheet"] = forms.MultipleChoiceField(
                choices=_choices(sheet_names(file.data)),
                widget=forms.CheckboxSelectMultiple,
                label="Sheets",
                help_text="Tick none to have them found.",
                required=False,
            )
        else:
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
    # A text column that was merely not chosen is no wish to import the headlines alone.
    if columns.get("body") == HEADLINES_ONLY:
        columns["body"] = ""
    elif columns.get("body") == "" and not columns.get("human"):
        del columns["body"]

    generator_columns = None
    if "shown_generator_columns" in posted and columns.get("human") and not columns.get("body"):
        generator_columns = dict.fromkeys(posted.getlist("generator_columns"), "")
    return Layout(
        columns,
        split=str(posted.get("whole_split", "")),
        paired_rows="paired_rows" in posted,
        generator_columns=generator_columns,
        reading=reading,
    )


class LayoutForm(PageForm):
    """A choice among the file's columns for each of ours, and one for each label in it."""

    def __init__(self, sheet: Sheet, posted: QueryDict, pool_sources: Collection[str]) -> None:
        self.sheet = sheet
        self.labels = dict(list(sheet.source_values().items())[:MOST_LABELS])
        open_values = set(sheet.open_values(pool_sources))
        self.meanings = {value: "" if value in open_values else source_name(value) for value in self.labels}
        values: dict[str, Any] = {f"label {value}": meaning for value, meaning in self.meanings.items()}
        values |= posted.dict()
        values |= {name: sheet.columns.get(name, "") for name in COLUMN_LABELS}
        values["generator_columns"] = list(sheet.generator_columns)
        if posted.get("body") == HEADLINES_ONLY:
            values["body"] = HEADLINES_ONLY
        super().__init__(values, use_required_attribute=False)

        names = [*sheet.table.columns, *sheet.table.unnamed, *sheet.columns.values()]
        for name, text in COLUMN_LABELS.items():
            choices = [("", "(none)"), *_choices([*names, HEADLINES_ONLY] if name == "body" else names)]
            self.fields[name] = forms.ChoiceField(choices=choices, label=text, required=False)
            if name == "source":
                self._add_source_fields()
        if "human" in sheet.columns and "body" not in sheet.columns:
            self.fields["generator_columns"] = forms.MultipleChoiceField(
                choices=_choices(name for name in names if name not in sheet.columns.values()),
                widget=forms.CheckboxSelectMultiple,
                label="Columns that each hold one generator's texts",
                required=False,
            )
        splits = [("", "(as the file says, or else test)"), *_choices(SPLITS)]
        self.fields["whole_split"] = forms.ChoiceField(
            choices=splits, label="Put every row in the split", required=False
        )
        self.fields["paired_rows"] = forms.BooleanField(label="Each two rows are one story", required=False)

        rare = [name for name in ("generator", "human", "machine") if name not in sheet.columns]
        self.folded = ("subheading", "id", "story", "split", "whole_split", "paired_rows", *rare)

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
