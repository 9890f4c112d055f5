from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase

from whowrote.articles.auditing import audit_or_job
from whowrote.articles.browsing import stories_named, story_names
from whowrote.articles.dependents import dependents_of
from whowrote.articles.exporting import article_rows
from whowrote.articles.fixing import EVERYTHING, fixes_in_force, forecast_or_job, start_fixing, start_undoing
from whowrote.articles.models import Pool
from whowrote.articles.preparing import start_preparation
from whowrote.articles.previewing import effect_of
from whowrote.articles.splitting import Shares, split_pool
from whowrote.articles.text.recipe import RecipeOptions
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.views import follow
from whowrote.options import build
from whowrote.options.forms import options_form
from whowrote.web.pages import csv_download, done, find, form_page, guarded, show

STORIES_PER_PAGE = 10


@guarded("articles.change_pool")
def prepare(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    recipe = pool.changed_recipe({})
    form = options_form(RecipeOptions)(request.POST if request.method == "POST" else None, initial=vars(recipe))
    if form.is_valid():
        try:
            recipe = pool.changed_recipe(form.cleaned_data)
            if "preview" not in request.POST:
                return follow(start_preparation(pool, recipe))
        except Refusal as refusal:
            form.add_error(None, refusal.for_a_page())
    effect = None if form.errors else effect_of(pool, recipe)
    return show(request, "admin/prepare.html", "Prepare", form=form, effect=effect, pool=pool, tab="prepare")


@guarded("articles.view_article")
def stories(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    names = story_names(pool)
    if "story" in request.GET:
        names = names.filter(story=request.GET["story"].replace("\0", ""))
    page = Paginator(names, STORIES_PER_PAGE).get_page(request.GET.get("page"))
    shown = stories_named(pool, list(page))
    return show(request, "admin/stories.html", "Stories", stories=shown, page=page, pool=pool, tab="stories")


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
