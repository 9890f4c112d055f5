"""Articles with each judge's verdict, filtered by who was wrong."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from results.analysis import Analysis
from results.analysis.difficulty import Difficulty
from results.evidence.judges import HUMANS, MAJORITY
from results.statistics.verdicts import UNDECIDED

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


class BrowsedItem(NamedTuple):
    keys: tuple[str, ...]
    """The ids of its texts."""
    verdicts: list[ShownVerdict]


def browsed_items(analysis: Analysis, wanted: str) -> list[BrowsedItem]:
    """Those that pass the filter `wanted`, hardest first."""
    credit_by_judge = {
        name: dict(zip(verdicts.item.tolist(), verdicts.correct.tolist(), strict=True))
        for name, verdicts in analysis.evidence.verdicts.items()
        if name != HUMANS
    }

    items = []
    for row in analysis.findings(Difficulty).articles:
        verdicts = [
            ShownVerdict(judge, score, OUTCOME_OF_CREDIT[credit_by_judge[judge][row.item]])
            for judge, score in row.p_machine.items()
        ]
        if _passes(verdicts, wanted):
            items.append(BrowsedItem(analysis.evidence.subjects.items[row.item].keys, verdicts))
    return items


def _passes(verdicts: Sequence[ShownVerdict], wanted: str) -> bool:
    people = {verdict.outcome for verdict in verdicts if verdict.judge == MAJORITY}
    detectors = {verdict.outcome for verdict in verdicts if verdict.judge != MAJORITY}
    match wanted:
        case "disagree":
            return len(people | detectors) > 1
        case "people":
            return people == {Outcome.WRONG} and detectors == {Outcome.RIGHT}
        case "detectors":
            return people == {Outcome.RIGHT} and Outcome.WRONG in detectors
        case "all":
            return people | detectors == {Outcome.WRONG}
    return True
