"""A file of articles in the admin: upload it, check how it is read, and only then store it."""

import contextlib
import uuid
from datetime import timedelta
from typing import Any

from django import forms
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from whowrote.articles.files import count_texts, import_articles, new_texts
from whowrote.articles.layouts import Layout, Sheet, is_unclear, source_name
from whowrote.articles.models import Pool
from whowrote.articles.text.recipe import SPLITS
from whowrote.errors import Refusal
from whowrote.forms import PageForm, TableField
from whowrote.pages import done, form_page, guarded, show
from whowrote.tables.reader import File

KEPT = timedelta(days=1)
MOST_LABELS = 40
SHOWN_ROWS = 5
COLUMN_LABELS = {
    "body": "Text",
    "source": "Who wrote it",
    "headline": "Headline",
    "subheading": "Subheading",
    "id": "Id",
    "story": "Story",
    "split": "Split",
    "human": "Human text, if a row holds both",
    "machine": "Machine text, if a row holds both",
}


class UploadForm(PageForm):
    file = TableField(help_text="CSV, TSV, Excel or JSON Lines, with one article per row.")
    truth = TableField(
        required=False, label="Truth file", help_text="Only for PAN's files, which keep their labels apart."
    )
    folded = ("truth",)


class LayoutForm(PageForm):
    """Its fields follow the file: a choice among its columns for each of ours, and one for each label in it."""

    folded = ("subheading", "id", "story", "split", "human", "machine", "whole_split", "paired_rows")

    def __init__(self, sheet: Sheet, posted: dict[str, Any]) -> None:
        self.labels = list(sheet.source_values().items())[:MOST_LABELS]
        values = {name: sheet.columns.get(name, "") for name in COLUMN_LABELS}
        values |= {f"label {value}": "" if is_unclear(value) else source_name(value) for value, _ in self.labels}
        super().__init__(values | posted, use_required_attribute=False)
        columns = [
            ("", "(none)"),
            *((name, name[:60]) for name in dict.fromkeys([*sheet.table.columns, *sheet.columns.values()])),
        ]
        for name, text in COLUMN_LABELS.items():
            self.fields[name] = forms.ChoiceField(choices=columns, label=text, required=False)
            if name == "source":
                self._add_source_fields(sheet)
        splits = [("", "(as the file says, or else test)"), *((name, name) for name in SPLITS)]
        self.fields["whole_split"] = forms.ChoiceField(
            choices=splits, label="Put every row in the split", required=False
        )
        self.fields["paired_rows"] = forms.BooleanField(label="Each two rows are one story", required=False)

    def _add_source_fields(self, sheet: Sheet) -> None:
        for value, count in self.labels:
            own = [source_name(value)]
            choices = [
                ("", "(choose)"),
                *((name, name) for name in dict.fromkeys(["human", "machine", *own])),
            ]
            self.fields[f"label {value}"] = forms.ChoiceField(
                choices=choices, label=f"“{value[:40]}” ({count:,} rows) means", required=False
            )
        if not self.labels:
            self.fields["all_from"] = forms.CharField(
                label="All of it was written by", help_text="human, or the generator's name.", required=False
            )


@guarded("articles.add_article")
def upload(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = get_object_or_404(Pool, pk=pk)

    def keep(form: UploadForm) -> HttpResponseBase:
        Sheet(form.cleaned_data["file"], Layout(), form.cleaned_data["truth"])
        _forget_old_uploads()
        folder = uuid.uuid4()
        for name, file in form.cleaned_data.items():
            if file:
                default_storage.save(f"uploads/{folder}-{name}", ContentFile(file.data))
        return redirect("pool-preview", pk, folder)

    lead = "You will see how the file is read before anything is stored."
    return form_page(
        request,
        UploadForm,
        keep,
        "admin/form.html",
        "Upload articles",
        lead=lead,
        button="Upload",
        pool=pool,
        tab="upload",
    )


@guarded("articles.add_article")
def preview(request: HttpRequest, pk: int, folder: uuid.UUID) -> HttpResponseBase:
    pool = get_object_or_404(Pool, pk=pk)
    file, truth = _kept(folder, "file"), _kept(folder, "truth")
    if not file:
        return done(request, "That upload has been imported or is no longer kept.", pool)
    posted: dict[str, Any] = request.POST.dict()
    columns = {name: posted[name] for name in COLUMN_LABELS if name in posted and not (truth and name == "source")}
    layout = Layout(columns, split=posted.get("whole_split", ""), paired_rows="paired_rows" in posted)
    sheet = Sheet(file, layout, truth)
    form = LayoutForm(sheet, posted)
    layout.all_from = posted.get("all_from", "").strip() if "all_from" in form.fields else ""
    # What the form only repeats from the file is not an answer to which value means human.
    chosen = {value: form.data[f"label {value}"] for value, _ in form.labels}
    layout.sources = {
        value: source
        for value, source in chosen.items()
        if source and (source != source_name(value) or source == "human" or is_unclear(value))
    }
    context: dict[str, Any] = {}
    try:
        if "import" in posted:
            summary = import_articles(pool.name, sheet)
            for name in ("file", "truth"):
                default_storage.delete(f"uploads/{folder}-{name}")
            return done(request, summary, pool)
        added, repeats = new_texts(pool, sheet)
        context = {
            "texts": added[:SHOWN_ROWS],
            "count": count_texts(added, "This will add"),
            "repeats": repeats,
        }
    except Refusal as refusal:
        cells = [list(row.cells.items())[:8] for row in sheet.table.rows[:SHOWN_ROWS]]
        context = {"problem": refusal.for_a_page(), "cells": cells}
    return show(request, "admin/preview.html", "Check the file", form=form, pool=pool, tab="upload", **context)


def _kept(folder: uuid.UUID, name: str) -> File | None:
    path = f"uploads/{folder}-{name}"
    if not default_storage.exists(path):
        return None
    with default_storage.open(path) as stream:
        return File(name, stream.read())


def _forget_old_uploads() -> None:
    with contextlib.suppress(FileNotFoundError):
        for name in default_storage.listdir("uploads")[1]:
            if default_storage.get_modified_time(f"uploads/{name}") < timezone.now() - KEPT:
                default_storage.delete(f"uploads/{name}")
