"""What the researcher's pages share: the guard, look-ups, the frame, forms that do one thing, and downloads."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from itertools import chain
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Manager, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme

from whowrote.errors import Refusal
from whowrote.projects.models import ModelT, ProjectRows
from whowrote.tables.writer import csv_chunks

View = Callable[..., Any]


def guarded(*permissions: str) -> Callable[[View], View]:
    """An admin view that needs these permissions. A refusal becomes a message on the page that one came from."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            require(request, *permissions)
            try:
                return view(request, *args, **kwargs)
            except Refusal as refusal:
                messages.error(request, refusal.for_a_page())
                back = request.headers.get("Referer", "")
                known = url_has_allowed_host_and_scheme(back, request.get_host())
                loops = request.method != "POST" and back == request.build_absolute_uri()
                return redirect(back if known and not loops else "admin:index")

        return admin.site.admin_view(checked)

    return decorate


def require(request: HttpRequest, *permissions: str) -> None:
    if not request.user.has_perms(permissions):
        raise PermissionDenied


def find(request: HttpRequest, rows: QuerySet[ModelT] | Manager[ModelT], pk: int) -> ModelT:
    """The row that an address names. One of another project is not found, exactly like one that does not exist."""
    return get_object_or_404(visible(request, rows), pk=pk)


def visible(request: HttpRequest, rows: QuerySet[ModelT] | Manager[ModelT]) -> QuerySet[ModelT]:
    """`visible_to` for code that serves any table. A table that does not say whose its rows are is an error."""
    queryset = rows.all()
    if not isinstance(queryset, ProjectRows):
        raise TypeError(f"The queryset of {queryset.model.__name__} must derive from ProjectRows.")
    return queryset.visible_to(request.user)


def narrow_choices(request: HttpRequest, form: forms.BaseForm) -> None:
    """Before the form is checked or shown, so that it offers and accepts only what the account may see."""
    for field in form.fields.values():
        if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
            field.queryset = visible(request, field.queryset)


def show(request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
    return render(request, template, admin.site.each_context(request) | {"title": title} | context)


def form_page(
    request: HttpRequest,
    make_form: Callable[..., forms.Form],
    act: Callable[[Any], HttpResponseBase],
    template: str,
    title: str,
    **context: Any,
) -> HttpResponseBase:
    """Show a form until `act` accepts it. A refusal stands on the form, with everything that was typed."""
    form = make_form(request.POST, request.FILES) if request.method == "POST" else make_form()
    narrow_choices(request, form)
    if form.is_valid():
        try:
            return act(form)
        except Refusal as refusal:
            form.add_error(None, refusal.for_a_page())
    return show(request, template, title, form=form, **context)


def done(request: HttpRequest, message: str, *where: Any) -> HttpResponse:
    messages.success(request, message)
    return redirect(*where)


def download(filename: str, content_type: str, chunks: Iterable[str | bytes]) -> StreamingHttpResponse:
    remaining = iter(chunks)
    # The first piece is made now, while a refusal can still become a page.
    response = StreamingHttpResponse(chain([next(remaining, b"")], remaining), content_type=content_type)
    response["Content-Disposition"] = str(content_disposition_header(True, " ".join(filename.split())))
    return response


def csv_download(name: str, rows: Iterable[Sequence[object]]) -> StreamingHttpResponse:
    return download(f"{name}.csv", "text/csv; charset=utf-8", csv_chunks(rows))


def site_url(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
