"""Which articles were hard, and how much do participants differ?"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from experiments.trials import article_columns
from results.analysis.interface import Findings
from results.evidence.judges import HUMANS
from results.evidence.study import StudyEvidence
from results.plain import INLINE, INTERNAL
from results.report.columns import ACCURACY, VERDICTS
from results.report.drawings import PERCENT
from results.report.section import Section
from results.report.tables import Column, ResultTable
from results.statistics.verdicts import Verdicts
from whowrote.articles.text.recipe import HUMAN
from whowrote.web.figures import GREY, HUMAN_COLOUR, MACHINE_COLOUR, Drawing

SHOWN_ARTICLES = 5
"""At each end."""
COLUMNS = [Column("Article", "article"), Column("Source", "source"), VERDICTS, ACCURACY]


@dataclass(frozen=True)
class ArticleRow:
    item: int = field(metadata=INTERNAL)
    """Its place among the subjects."""
    ids: dict[str, str | None] = field(metadata=INLINE)
    """Under the export's columns. Those of other trial types are None."""
    source: str
    n: int
    accuracy: float | None
    p_machine: dict[str, float]
    """By judge."""


@dataclass(frozen=True)
class AccuracyCount:
    """How many people reached an accuracy. Nobody is named."""

    accuracy: float
    participants: int


@dataclass(frozen=True)
class Difficulty(Findings[StudyEvidence]):
    articles: list[ArticleRow]
    """Hardest first."""
    by_participant: list[AccuracyCount]

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        return cls(_articles(evidence), _accuracy_counts(evidence.humans))

    def sections(self, evidence: StudyEvidence) -> Iterator[Section]:
        judged = [row for row in self.articles if row.n]
        ends = judged
        if len(judged) > 2 * SHOWN_ARTICLES:
            ends = judged[:SHOWN_ARTICLES] + judged[-SHOWN_ARTICLES:]

        yield Section(
            "articles",
            "Articles and participants",
            "The table has the hardest and the easiest articles.",
            tables=[ResultTable("hardest-and-easiest", COLUMNS, ends)],
            drawing=_histograms(judged, self.by_participant),
        )


def _articles(evidence: StudyEvidence) -> list[ArticleRow]:
    scores: dict[int, dict[str, float]] = defaultdict(dict)
    for name, verdicts in evidence.verdicts.items():
        if name != HUMANS:
            for item, score in zip(verdicts.item.tolist(), verdicts.score.tolist(), strict=True):
                scores[item][name] = score

    subjects = evidence.subjects
    right, total = evidence.votes.right.tolist(), evidence.votes.total.tolist()
    no_ids: dict[str, str | None] = dict.fromkeys(article_columns())
    rows = [
        ArticleRow(
            item=item,
            ids=no_ids | dict(zip(subjects.trial_type.article_columns, subjects.items[item].keys, strict=True)),
            source=subjects.source[item],
            n=total[item],
            accuracy=right[item] / total[item] if total[item] else None,
            p_machine=scores[item],
        )
        for item in sorted(scores)
    ]
    return sorted(rows, key=lambda row: row.accuracy or 0)


def _accuracy_counts(humans: Verdicts) -> list[AccuracyCount]:
    right, total = np.bincount(humans.person, humans.correct), np.bincount(humans.person)
    people = Counter((right[total > 0] / total[total > 0]).tolist())
    return [AccuracyCount(accuracy, number) for accuracy, number in sorted(people.items())]


def _histograms(articles: Sequence[ArticleRow], people: Sequence[AccuracyCount]) -> Drawing:
    def draw(figure: Any) -> None:
        left, right = figure.subplots(1, 2)
        # Just below each tenth, so that rounding does not decide the bin of an accuracy that lies on one.
        bins = np.append(np.linspace(0, 1, 11)[:-1] - 1e-9, 1)

        by_humans = [row.accuracy for row in articles if row.source == HUMAN]
        by_machines = [row.accuracy for row in articles if row.source != HUMAN]
        left.hist(
            [by_humans, by_machines],
            bins,
            color=[HUMAN_COLOUR, MACHINE_COLOUR],
            hatch=["", "///"],
            label=["human", "machine"],
        )
        left.set(ylabel="articles")

        weights = [row.participants for row in people]
        right.hist([row.accuracy for row in people], bins, weights=weights, color=GREY, rwidth=0.9)
        right.set(ylabel="participants")

        for axes in (left, right):
            axes.set(xlabel="right answers", xticks=[0, 0.5, 1])
            axes.xaxis.set_major_formatter(PERCENT)
            axes.yaxis.get_major_locator().set_params(integer=True)
        figure.legend(loc="outside upper left", ncols=2)

    return draw
