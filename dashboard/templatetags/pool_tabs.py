"""A pool's pages, in the order of the path. A tab is a step, and its further pages show once it is open."""

from typing import Any, NamedTuple

from django import template
from django.urls import reverse

from whowrote.articles.filtering import list_url
from whowrote.articles.models import Pool

register = template.Library()


class Tab(NamedTuple):
    label: str
    url: str
    is_current: bool


def _steps(pool: Pool, current: str) -> dict[str, list[Tab]]:
    def page(name: str, label: str) -> Tab:
        return Tab(label, reverse(f"pool-{name}", args=[pool.pk]), name == current)

    listed = Tab("List", list_url(pool), current == "articles")
    stories, upload = page("stories", "Stories"), page("upload", "Upload")
    shaping = [page("prepare", "Prepare"), page("split", "Split")]
    return {
        "Overview": [Tab("Overview", pool.get_absolute_url(), current == "overview")],
        "Articles": [listed, stories, upload, *shaping] if pool.articles.exists() else [upload],
        "Generate": [page("generate", "Machine versions"), page("tune", "Fine-tune")],
        "Audit": [page("audit", "Audit")],
        "Detect": [page("detect", "Detectors"), page("leaderboard", "Leaderboard")],
    }


@register.inclusion_tag("admin/parts/pool_tabs.html", takes_context=True)
def pool_tabs(context: Any, pool: Pool) -> dict[str, Any]:
    current, perms = context.get("tab", ""), context["perms"]
    steps = _steps(pool, current)
    if "articles.view_pool" not in perms:
        steps = {"Leaderboard": steps["Detect"][-1:]}

    tabs = [Tab(label, pages[0].url, any(page.is_current for page in pages)) for label, pages in steps.items()]
    opened = next((steps[tab.label] for tab in tabs if tab.is_current), [])
    return {"pool": pool, "perms": perms, "tab": current, "tabs": tabs, "pages": opened if len(opened) > 1 else []}
