"""A study's results page, and the pages and downloads that it links to."""

import dataclasses
import secrets
from functools import lru_cache

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.http import require_POST

from experiments.design.items import shown_snapshots
from experiments.design.value import AnalysisPlan
from experiments.models import Study
from experiments.permissions import VIEW_RESULTS
from experiments.views import find_study
from results.analysis import Analysis
from results.analysis.mixed_model import MixedModel
from results.browsing import ARTICLE_FILTERS, browsed_items
from results.fitting import start_fitting
from results.plans import plan_for
from results.report.document import report_html
from results.report.headline import study_headline
from results.views.downloads import figure_or_table, package_download
from whowrote.errors import Refusal
from whowrote.jobs.views import follow
from whowrote.options.forms import options_form
from whowrote.web.pages import done, download, guarded, show

ARTICLES_PER_PAGE = 20
PlanForm = options_form(AnalysisPlan)


@guarded(VIEW_RESULTS)
def results(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    if study.is_draft:
        return show(request, "admin/results.html", "Results", study=study, tab="results")

    plan, visit = _plan(request, study), secrets.token_hex(8)
    analysis = _analysis_for_visit(study, plan, visit)
    return show(
        request,
        "admin/results.html",
        "Results",
        study=study,
        tab="results",
        headline=study_headline(analysis),
        sections=analysis.sections(),
        waiting=analysis.findings(MixedModel).is_waiting,
        form=PlanForm(initial=dataclasses.asdict(plan)),
        include=plan.include,
        query=request.GET.urlencode(),
        visit=visit,
        downloads=study.full_downloads.order_by("-at")[:20],
    )


@guarded(VIEW_RESULTS)
def results_part(request: HttpRequest, pk: int, name: str, kind: str) -> HttpResponseBase:
    study = find_study(request, pk)
    plan, visit = _plan(request, study), request.GET.get("visit")
    analysis = _analysis_for_visit(study, plan, visit) if visit else Analysis(study, plan)
    return figure_or_table(analysis, name, kind, filename=f"{study}-{name}")


@guarded(VIEW_RESULTS)
@require_POST
def fit(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    response = follow(start_fitting(study, _plan(request, study)))
    if request.user.has_perm("jobs.view_job"):
        return response
    return done(request, "A worker is fitting the model. Load this page again in a while.", "study-results", pk)


@guarded(VIEW_RESULTS)
def articles(request: HttpRequest, pk: int) -> HttpResponseBase:
    study, wanted = find_study(request, pk), request.GET.get("show", "")
    items = browsed_items(Analysis(study, _plan(request, study)), wanted)
    page = Paginator(items, ARTICLES_PER_PAGE).get_page(request.GET.get("page"))

    keys = [key for item in page for key in item.keys]
    texts = {text.key: text for text in shown_snapshots(study).filter(key__in=keys)}
    return show(
        request,
        "admin/browse.html",
        "Articles and verdicts",
        study=study,
        tab="results",
        page=page,
        shown=[(item, [texts[key] for key in item.keys]) for item in page],
        filters=ARTICLE_FILTERS,
        wanted=wanted,
    )


@guarded(VIEW_RESULTS)
def report(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    html = report_html(Analysis(study, _plan(request, study)))
    return download(f"{study}-report.html", "text/html; charset=utf-8", [html])


@guarded(VIEW_RESULTS)
def package(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    return package_download(Analysis(study, _plan(request, study)), with_texts="texts" in request.GET)


def _plan(request: HttpRequest, study: Study) -> AnalysisPlan:
    form = PlanForm(request.GET)
    if not form.is_valid():
        raise Refusal("These are not settings of the results page.")
    return plan_for(study, {name: value for name, value in form.cleaned_data.items() if name in request.GET})


@lru_cache(maxsize=4)
def _analysis_for_visit(study: Study, plan: AnalysisPlan, visit: str) -> Analysis:
    """One loading of a page and its figures, which are requests of their own, share one analysis.

    Each loading has a new `visit`, so nothing is kept from one to the next, and nothing can be stale.
    """
    return Analysis(study, plan)
