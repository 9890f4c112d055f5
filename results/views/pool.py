"""A pool's leaderboard."""

from django.http import HttpRequest, HttpResponseBase

from experiments.permissions import VIEW_RESULTS
from results.analysis import PoolAnalysis
from results.report.headline import pool_headline
from results.views.downloads import figure_or_table
from whowrote.articles.models import Pool
from whowrote.web.pages import find, guarded, show


@guarded(VIEW_RESULTS)
def leaderboard(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    analysis = PoolAnalysis(pool)
    return show(
        request,
        "admin/leaderboard.html",
        "Leaderboard",
        pool=pool,
        tab="leaderboard",
        headline=pool_headline(analysis),
        sections=analysis.sections() if analysis.evidence.judges else [],
    )


@guarded(VIEW_RESULTS)
def leaderboard_part(request: HttpRequest, pk: int, name: str, kind: str) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    return figure_or_table(PoolAnalysis(pool), name, kind, filename=f"{pool}-{name}")
