"""Articles with each judge's verdict, filtered by who was wrong."""

from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from results.judges import MAJORITY
from results.statistics.verdicts import UNDECIDED, credit, verdict_of
from whowrote.articles.text.recipe import HUMAN

ARTICLE_FILTERS = {
    "": "All articles",
    "disagree": "The judges disagree",
    "people": "Only people were wrong",
    "detectors": "People were right and a detector was wrong",
    "all": "Every judge was wrong",
}


class Outcome(Enum):
    RIGHT = "✓"
    UNDECIDED = "½"
    WRONG = "✗"


OUTCOME_OF_CREDIT = {1: Outcome.RIGHT, UNDECIDED: Outcome.UNDECIDED, 0: Outcome.WRONG}


class ShownVerdict(NamedTuple):
    judge: str
    p_machine: float
    outcome: Outcome


def browsed_articles(articles: Iterable[Mapping[str, Any]], wanted: str) -> list[dict[str, Any]]:
    """The results' rows of articles that pass the filter `wanted`, each with its `verdicts`."""
    rows = [{**article, "verdicts": _verdicts(article)} for article in articles]
    return [row for row in rows if _passes(row["verdicts"], wanted)]


def _verdicts(article: Mapping[str, Any]) -> list[ShownVerdict]:
    scores = article["p_machine"]
    credits = credit(np.array(article["source"] != HUMAN), verdict_of(np.array(list(scores.values()))))
    return [
        ShownVerdict(judge, score, OUTCOME_OF_CREDIT[earned])
        for (judge, score), earned in zip(scores.items(), credits.tolist(), strict=True)
    ]


def _passes(verdicts: list[ShownVerdict], wanted: str) -> bool:
    people = {verdict.outcome for verdict in verdicts if verdict.judge == MAJORITY}
    detectors = {verdict.outcome for verdict in verdicts if verdict.judge != MAJORITY}
    return {
        "disagree": len(people | detectors) > 1,
        "people": people == {Outcome.WRONG} and detectors == {Outcome.RIGHT},
        "detectors": people == {Outcome.RIGHT} and Outcome.WRONG in detectors,
        "all": people | detectors == {Outcome.WRONG},
    }.get(wanted, True)
