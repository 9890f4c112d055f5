"""What has been built on a pool. The apps that build on pools register how to find theirs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from whowrote.articles.models import Pool


@dataclass(frozen=True)
class Dependent:
    """While it exists, its pool cannot be deleted."""

    kind: str
    name: str
    holds_scores: bool = False
    """It has scored the texts as they are, and a text that changes must be scored again."""
    reports_scores: bool = False
    """The pool's scores stand in its results, so none of them may be deleted."""

    def __str__(self) -> str:
        return f"{self.kind}: {self.name}"


Finder = Callable[["Pool"], Iterable[Dependent]]

_finders: list[Finder] = []


def register(finder: Finder) -> None:
    if finder not in _finders:
        _finders.append(finder)


def dependents_of(pool: "Pool") -> list[Dependent]:
    return [dependent for finder in _finders for dependent in finder(pool)]
