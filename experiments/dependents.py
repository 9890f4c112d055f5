"""Studies, as their pool knows of them."""

from collections.abc import Iterator

from experiments.models import Study
from whowrote.articles.dependents import Dependent
from whowrote.articles.models import Pool


def studies_on(pool: Pool) -> Iterator[Dependent]:
    for slug, opened_at in Study.objects.filter(pool=pool, parent=None).values_list("slug", "opened_at"):
        yield Dependent("Study", slug, reports_scores=opened_at is not None)
