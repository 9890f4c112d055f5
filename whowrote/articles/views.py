import dataclasses
from functools import partial

from django.http import HttpRequest, HttpResponseBase

from whowrote.articles.auditing import audit_or_job
from whowrote.articles.dependents import dependents_of
from whowrote.articles.exporting import article_rows
from whowrote.articles.fixing import EVERYTHING, fixes_in_force, forecast_or_job, start_fixing, start_undoing
from whowrote.articles.models import Pool
from whowrote.articles.preparing import start_preparation
from whowrote.articles.splitting import Shares, split_pool
from whowrote.articles.text.recipe import Recipe, RecipeOptions
from whowrote.jobs.models import Job
from whowrote.jobs.views import follow
from whowrote.options import build
from whowrote.options.forms import options_form
from whowrote.web.pages import csv_download, done, find, form_page, guarded, show


@guarded("articles.change_pool")
def prepare(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    return form_page(
        request,
        partial(options_form(RecipeOptions), initial=dataclasses.asdict(pool.recipe) if pool.stored_recipe else {}),
        lambda form: follow(start_preparation(pool, build(Recipe, form.cleaned_data))),
        "admin/form.html",
        "Prepare",
        lead="One recipe is applied to human and machine articles alike, so that form cannot tell them apart. "
        "The originals are kept, and you can change the recipe at any time.",
        button="Prepare",
        pool=pool,
        tab="prepare",
    )


@guarded("articles.change_pool")
def split(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    return form_page(
        request,
        options_form(Shares),
        lambda form: done(request, split_pool(pool, build(Shares, form.cleaned_data)), pool),
        "admin/form.html",
        "Split",
        lead="Studies use the test split, where every article starts. Set stories aside only to tune a generator, "
        "or to give detectors training articles of their own. This replaces the present split.",
        button="Split",
        pool=pool,
        tab="split",
    )


@guarded("articles.change_pool")
def audit(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    if request.method == "POST":
        if "undo" in request.POST:
            return follow(start_undoing(pool, request.POST.getlist("undo")))
        return follow(start_fixing(pool, request.POST.getlist("fix")))
    found = audit_or_job(pool)
    if isinstance(found, Job):
        return follow(found)
    return show(
        request, "admin/audit.html", "Audit", audit=found, in_force=fixes_in_force(pool), pool=pool, tab="audit"
    )


@guarded("articles.change_pool")
def try_fixes(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    expected = forecast_or_job(pool, request.GET.getlist("fix") or [EVERYTHING])
    if isinstance(expected, Job):
        return follow(expected)
    has_scores = any(dependent.holds_scores for dependent in dependents_of(pool))
    return show(
        request, "admin/fixes.html", "Before you fix", forecast=expected, has_scores=has_scores, pool=pool, tab="audit"
    )


@guarded("articles.view_article")
def export(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    if "originals" in request.GET:
        return csv_download(f"{pool}-originals", article_rows(pool, originals=True))
    return csv_download(f"{pool}-articles", article_rows(pool, left_out_too="all" in request.GET))
