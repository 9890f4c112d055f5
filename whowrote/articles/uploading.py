"""A file of articles in the admin: upload it, check how it is read, and only then store it."""

import contextlib
import uuid
from datetime import timedelta
from typing import Any

from django import forms
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.utils import timezone

from whowrote.articles.files import additions, count_texts, import_articles
from whowrote.articles.layout_forms import LayoutForm, ReadingForm, layout_from
from whowrote.articles.layouts import Layout, Sheet
from whowrote.articles.models import Pool
from whowrote.errors import Refusal
from whowrote.tables.archives import as_one_file
from whowrote.tables.reader import File
from whowrote.tables.reading import UnclearFile
from whowrote.web.forms import PageForm, TableField, as_form_error
from whowrote.web.pages import done, find, form_page, guarded, show

KEPT = timedelta(days=1)
SHOWN_ROWS = 5


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class TablesField(TableField):
    widget = SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> File:
        clean_one = super().clean
        with as_form_error():
            return as_one_file([clean_one(upload, initial) for upload in data or [None]])


class UploadForm(PageForm):
    file = TablesField(
        allow_empty_file=True,
        help_text="CSV, Excel, JSON or Parquet, or a zip of a folder with such files or with a .txt file per text. "
        "You can choose up to 100 files at once.",
    )
    truth = TableField(
        required=False, label="Truth file", help_text="Only for PAN's files, which keep their labels apart."
    )
    folded = ("truth",)


@guarded("articles.add_article")
def upload(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)

    def keep(form: UploadForm) -> HttpResponseBase:
        # What is only unclear is asked about in the preview.
        with contextlib.suppress(UnclearFile):
            Sheet(form.cleaned_data["file"], Layout(), form.cleaned_data["truth"])
        _forget_old_uploads()
        folder = uuid.uuid4()
        for name, file in form.cleaned_data.items():
            if file:
                default_storage.save(_path(pool, folder, name), ContentFile(file.data))
        return redirect("pool-preview", pk, folder)

    lead = (
        f"The pool takes texts of the kind “{pool.kind}” in the language “{pool.language}”. You can change both under "
        "Settings. You will see how the file is read before anything is stored."
    )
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
    pool = find(request, Pool.objects, pk)
    file, truth = _kept(pool, folder, "file"), _kept(pool, folder, "truth")
    if not file:
        return done(request, "That upload has been imported or is no longer kept.", pool)

    reading_form = ReadingForm(file, request.POST)
    # Choices among the columns of another sheet or header row mean nothing now, and neither does Import.
    posted = QueryDict() if reading_form.was_changed() else request.POST
    context: dict[str, Any] = {"reading_form": reading_form}
    sheet = None
    try:
        sheet = Sheet(file, layout_from(posted, reading_form.reading(), has_truth=bool(truth)), truth)
        form = LayoutForm(sheet, posted, set(pool.articles.values_list("source", flat=True).distinct()))
        form.apply_sources()
        context |= {"form": form, "account": sheet.account()}
        if "import" in posted:
            summary = import_articles(pool.name, sheet)
            for name in ("file", "truth"):
                default_storage.delete(_path(pool, folder, name))
            return done(request, summary, pool)
        new = additions(pool, sheet)
        count = f"{count_texts(new.texts, 'This will add')} {new.about_the_repeats('are')}"
        context |= {"texts": new.texts[:SHOWN_ROWS], "count": count.strip()}
    except Refusal as refusal:
        context["problem"] = refusal.for_a_page()
        if isinstance(refusal, UnclearFile):
            reading_form.offer_encodings(refusal.encodings)
        if sheet:
            context["cells"] = [list(row.cells.items())[:8] for row in sheet.table.rows[:SHOWN_ROWS]]
    return show(request, "admin/preview.html", "Check the file", pool=pool, tab="upload", **context)


def _path(pool: Pool, folder: uuid.UUID, name: str) -> str:
    """It names the pool, so that an upload can be read only by those who see its pool."""
    return f"uploads/{pool.pk}-{folder}-{name}"


def _kept(pool: Pool, folder: uuid.UUID, name: str) -> File | None:
    path = _path(pool, folder, name)
    if not default_storage.exists(path):
        return None
    with default_storage.open(path) as stream:
        return File(name, stream.read())


def _forget_old_uploads() -> None:
    with contextlib.suppress(FileNotFoundError):
        for name in default_storage.listdir("uploads")[1]:
            if default_storage.get_modified_time(f"uploads/{name}") < timezone.now() - KEPT:
                default_storage.delete(f"uploads/{name}")
