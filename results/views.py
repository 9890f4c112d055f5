"""The results pages and their downloads."""

import secrets
import tempfile
from collections.abc import Sequence
from typing import Any

from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from detectors.models import Run
from experiments.design.value import AnalysisPlan
from experiments.models import Study
from experiments.permissions import VIEW_RESULTS
from experiments.views import find_study
from results.analysis import Analysis, analysis_for_visit
from results.browsing import ARTICLE_FILTERS, browsed_articles
from results.display import prose
from results.display.sections import Section, pool_sections, study_sections
from results.fitting import start_fitting
from results.harder import create_harder_study
from results.leaderboard import pool_results
from results.planning import start_planning
from results.report import report_html, write_package
from results.statistics.mixed import no_model
from results.statistics.power import Assumptions
from whowrote.articles.models import Pool
from whowrote.errors import Refusal
from whowrote.jobs.views import follow
from whowrote.options import build
from whowrote.options.forms import options_form
from whowrote.web import figures
from whowrote.web.forms import PageForm
from whowrote.web.pages import csv_download, done, download, find, form_page, guarded, show

ViewForm = options_form(AnalysisPlan)


class HarderForm(PageForm):
    name = Study._meta.get_field("slug").formfield()


def _analysis(request: HttpRequest, pk: int, visit: str = "") -> Analysis:
    form = ViewForm(request.GET)
    if not form.is_valid():
        raise Refusal("These are not settings of the results page.")
    study, view = find_study(request, pk), build(AnalysisPlan, form.cleaned_data)
    return analysis_for_visit(study, view, visit) if visit else Analysis(study, view)


@guarded(VIEW_RESULTS)
def results(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    context: dict[str, Any] = {"study": study, "tab": "results"}
    if not study.is_draft:
        visit = secrets.token_hex(8)
        analysis = _analysis(request, pk, visit)
        model = analysis.mixed_model
        context |= {
            "headline": prose.headline(analysis.summary),
            "sections": study_sections(analysis.summary, model),
            "waiting": model.get("waiting"),
            "form": ViewForm(request.GET or None),
            "query": request.GET.urlencode(),
            "visit": visit,
            "downloads": study.full_downloads.order_by("-at")[:20],
        }
    return show(request, "admin/results.html", "Results", **context)


@guarded(VIEW_RESULTS)
def results_part(request: HttpRequest, pk: int, name: str, kind: str) -> HttpResponseBase:
    analysis = _analysis(request, pk, request.GET.get("visit", ""))
    sections = study_sections(analysis.summary, analysis.mixed_model if name == "mixed-model" else no_model("unused"))
    return _part(sections, f"{analysis.study}-{name}", name, kind, analysis.summary["simulated"])


@guarded(VIEW_RESULTS)
@require_POST
def fit(request: HttpRequest, pk: int) -> HttpResponseBase:
    analysis = _analysis(request, pk)
    response = follow(start_fitting(analysis.study, analysis.view))
    if request.user.has_perm("jobs.view_job"):
        return response
    return done(request, "A worker is fitting the model. Load this page again in a while.", "study-results", pk)


@guarded(VIEW_RESULTS)
def articles(request: HttpRequest, pk: int) -> HttpResponseBase:
    analysis, wanted = _analysis(request, pk), request.GET.get("show", "")
    rows = browsed_articles(analysis.summary["articles"], wanted)
    page = Paginator(rows, 20).get_page(request.GET.get("page"))
    columns = analysis.design.trial_type.article_columns
    keys = [row[column] for row in page for column in columns]
    texts = {text.key: text for text in analysis.snapshots().filter(key__in=keys)}
    shown = [(row, [texts[row[column]] for column in columns]) for row in page]
    context = {"page": page, "shown": shown, "filters": ARTICLE_FILTERS, "wanted": wanted}
    return show(request, "admin/browse.html", "Articles and verdicts", study=analysis.study, tab="results", **context)


@guarded(VIEW_RESULTS)
def report(request: HttpRequest, pk: int) -> HttpResponseBase:
    analysis = _analysis(request, pk)
    return download(f"{analysis.study}-report.html", "text/html; charset=utf-8", [report_html(analysis)])


@guarded(VIEW_RESULTS)
def package(request: HttpRequest, pk: int) -> HttpResponseBase:
    return package_download(_analysis(request, pk), articles="texts" in request.GET)


def package_download(analysis: Analysis, *, articles: bool) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_package(analysis, file, articles=articles)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{analysis.study}-replication.zip")


@guarded("experiments.change_study", "jobs.add_job")
def power(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    return form_page(
        request,
        options_form(Assumptions),
        lambda form: follow(start_planning(study, build(Assumptions, form.cleaned_data))),
        "admin/form.html",
        "Power",
        lead="Simulates this design many times, and finds the articles and participants that an effect needs.",
        button="Simulate",
        study=study,
        tab="overview",
    )


@guarded(VIEW_RESULTS)
def leaderboard(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    found = pool_results(pool)
    sections = pool_sections(found) if found["judges"] else []
    return show(
        request,
        "admin/leaderboard.html",
        "Leaderboard",
        pool=pool,
        tab="leaderboard",
        headline=prose.headline(found),
        sections=sections,
    )


@guarded(VIEW_RESULTS)
def leaderboard_part(request: HttpRequest, pk: int, name: str, kind: str) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    return _part(pool_sections(pool_results(pool)), f"{pool}-{name}", name, kind)


@guarded("experiments.add_study")
def harder(request: HttpRequest, pk: int) -> HttpResponseBase:
    run = find(request, Run.objects, pk)
    return form_page(
        request,
        HarderForm,
        lambda form: redirect(create_harder_study(form.cleaned_data["name"], run)),
        "admin/form.html",
        "A harder study",
        lead=(
            f"It takes only the machine articles that {run} called human. Its results say that {run} was selected "
            "against."
        ),
        button="Create the study",
        pool=run.pool,
        tab="detect",
    )


def _part(
    sections: Sequence[Section], filename: str, name: str, kind: str, simulated: bool = False
) -> HttpResponseBase:
    for section in sections:
        if section.name == name and section.drawing and kind in figures.CONTENT_TYPES:
            response = HttpResponse(figures.render(section.drawing, kind), content_type=figures.CONTENT_TYPES[kind])
            response["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'"
            return response
        for table in section.tables:
            if table.name == name and kind == "csv":
                return csv_download(filename, table.csv_rows(simulated))
            if table.name == name and kind == "tex":
                return download(f"{filename}.tex", "application/x-tex; charset=utf-8", [table.latex(simulated)])
    raise Http404
