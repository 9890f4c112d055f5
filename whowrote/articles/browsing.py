"""A pool's stories, each with its versions together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Case, Min, QuerySet, When

from whowrote.articles.filtering import LONGEST_OFFERED, PARAMETER, list_url
from whowrote.articles.models import Article, Pool
from whowrote.articles.text.recipe import HUMAN

SHOWN_VERSIONS = 12


class Fact(NamedTuple):
    name: str
    value: str
    url: str
    """Of the list of all articles that share it. Empty for a long text."""


@dataclass
class Version:
    article: Article
    facts: list[Fact]


@dataclass
class Story:
    name: str
    versions: list[Version]
    count: int
    url: str


def story_names(pool: Pool) -> QuerySet[Article, str]:
    """In the order in which they came."""
    return pool.articles.values("story").annotate(first=Min("id")).order_by("first").values_list("story", flat=True)


def stories_named(pool: Pool, names: Sequence[str]) -> list[Story]:
    """The human version comes first."""
    stories = []
    for name in names:
        articles = pool.articles.filter(story=name).order_by(Case(When(source=HUMAN, then=0), default=1), "id")
        versions = [Version(article, _facts(pool, article)) for article in articles[:SHOWN_VERSIONS]]
        stories.append(Story(name, versions, articles.count(), list_url(pool, story=name)))
    return stories


def _facts(pool: Pool, article: Article) -> list[Fact]:
    return [
        Fact(name, value, list_url(pool, **{PARAMETER + name: value}) if len(value) <= LONGEST_OFFERED else "")
        for name, value in sorted(article.attributes.items())
    ]
