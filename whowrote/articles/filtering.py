"""Finding articles by their attributes, and the addresses of the pages that list them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from django.contrib import admin
from django.db.models import Func, QuerySet, TextField
from django.db.models.lookups import Exact
from django.http import HttpRequest
from django.urls import reverse

from whowrote.articles.models import Article, Pool
from whowrote.tables.table import excerpt

PARAMETER = "attribute:"
OFFERED_VALUES = 12
LONGEST_OFFERED = 200


class AttributeValue(Func):
    """Empty where there is none. Django's key look-up takes the name 2020 for an index and the text true for JSON."""

    output_field = TextField()

    def __init__(self, name: str) -> None:
        super().__init__("attributes")
        self.name = name

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self._of(compiler, "(SELECT value FROM json_each({}) WHERE key = %s)")

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self._of(compiler, "{} ->> %s::text")

    def _of(self, compiler: Any, sql: str) -> tuple[str, list[Any]]:
        column, parameters = compiler.compile(self.source_expressions[0])
        return f"COALESCE({sql.format(column)}, '')", [*parameters, self.name]


def with_attribute(articles: QuerySet[Article], name: str, value: str) -> QuerySet[Article]:
    """An empty value finds those that have none."""
    if "\0" in name + value:
        return articles.none()
    return articles.filter(Exact(AttributeValue(name), value))


class AttributeFilter(admin.SimpleListFilter):
    attribute: str
    offered: list[str]

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        chosen = self.value()
        values = dict.fromkeys(self.offered if chosen is None else [*self.offered, chosen])
        return [(value, excerpt(value, 40) or "(none)") for value in values]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Article]) -> QuerySet[Article]:
        chosen = self.value()
        return queryset if chosen is None else with_attribute(queryset, self.attribute, chosen)


def attribute_filters(pool: Pool | None, parameters: Iterable[str]) -> list[type[AttributeFilter]]:
    """One for each attribute that sorts the pool's articles into groups, and for any that the address names."""
    offered: dict[str, list[str]] = {
        name.removeprefix(PARAMETER): [] for name in parameters if name.startswith(PARAMETER)
    }
    if pool:
        offered |= _commonest_values(pool)
    return [
        type(
            "AttributeFilter",
            (AttributeFilter,),
            {"title": name, "parameter_name": PARAMETER + name, "attribute": name, "offered": values},
        )
        for name, values in sorted(offered.items())
    ]


def _commonest_values(pool: Pool) -> dict[str, list[str]]:
    """Nothing is offered of an attribute whose values mostly belong to one story each, such as an address."""
    stories: dict[str, set[tuple[str, str]]] = defaultdict(set)
    having: Counter[str] = Counter()
    for story, attributes in pool.articles.values_list("story", "attributes").iterator():
        having.update(attributes.keys())
        for name, value in attributes.items():
            if len(value) <= LONGEST_OFFERED:
                stories[name].add((value, story))

    offered, articles = {}, pool.articles.count()
    for name, pairs in stories.items():
        counts = Counter(value for value, _ in sorted(pairs))
        if len(counts) <= max(OFFERED_VALUES, len(pairs) / 2):
            commonest = sorted(value for value, _ in counts.most_common(OFFERED_VALUES))
            offered[name] = commonest if having[name] == articles else [*commonest, ""]
    return offered


def list_url(pool: Pool, **filters: str) -> str:
    return f"{reverse('admin:articles_article_changelist')}?{urlencode({'pool__id__exact': pool.pk} | filters)}"


def stories_url(article: Article) -> str:
    return f"{reverse('pool-stories', args=[article.pool_id])}?{urlencode({'story': article.story})}"
