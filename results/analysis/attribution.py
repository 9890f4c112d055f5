"""Can a detector name the author, among the humans and the generators?"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from detectors.models import Score
from results.analysis.interface import Findings
from results.evidence.pool import PoolEvidence
from results.evidence.subjects import Body
from results.report.section import Section
from results.statistics.estimates import Measure
from whowrote.articles.text.recipe import HUMAN
from whowrote.web.figures import Drawing, short


@dataclass(frozen=True)
class AttributionRow:
    name: str
    sources: list[str]
    confusion: list[list[int]]
    """A row for each true source, and a column for each named one."""
    accuracy: Measure


@dataclass(frozen=True)
class Attribution(Findings[PoolEvidence]):
    attribution: list[AttributionRow]

    @classmethod
    def of(cls, evidence: PoolEvidence) -> Self:
        scores = Score.objects.filter(run__pool=evidence.pool, run__name__in=evidence.verdicts, variant="")
        naming = scores.exclude(author="")

        authors: dict[str, dict[Body, str]] = defaultdict(dict)
        for name, key, digest, author in naming.values_list("run__name", "article", "digest", "author"):
            authors[name][key, digest] = author
        return cls([_row(evidence, name, named) for name, named in authors.items()])

    def sections(self, evidence: PoolEvidence) -> Iterator[Section]:
        for number, row in enumerate(self.attribution, 1):
            articles_by_source = [sum(counts) for counts in row.confusion]
            commonest = max(articles_by_source) / sum(articles_by_source)
            yield Section(
                f"attribution-{number}",
                f"Who wrote it, by {row.name}",
                f"It names the right one of {len(row.sources)} authors for {row.accuracy.value:.1%} of the articles. "
                f"Always naming the commonest would give {commonest:.1%}. Unlike the verdict, this guess favours "
                "common authors.",
                drawing=_confusion_matrix(row),
            )


def _row(evidence: PoolEvidence, name: str, authors: Mapping[Body, str]) -> AttributionRow:
    texts = [text for item in evidence.subjects.items for text in item.texts]
    guesses = [(text.source, authors.get((text.key, text.digest), "no answer")) for text in texts]

    sources = sorted({source for guess in guesses for source in guess})
    if HUMAN in sources:
        sources.remove(HUMAN)
        sources.insert(0, HUMAN)

    counts = Counter(guesses)
    confusion = [[counts[true, named] for named in sources] for true in sources]
    right = np.array([true == named for true, named in guesses], dtype=float)
    return AttributionRow(name, sources, confusion, Measure.rate(evidence.verdicts[name].mean(right)))


def _confusion_matrix(row: AttributionRow) -> Drawing:
    """Each row sums to 100%."""

    def draw(figure: Any) -> None:
        figure.set_figheight(5)
        axes = figure.subplots()
        places = np.arange(len(row.sources))
        shares = np.array(row.confusion) / np.maximum(1, np.sum(row.confusion, axis=1, keepdims=True))
        axes.pcolormesh(places, places, shares, cmap="Blues", vmin=0, vmax=1)
        for (true, named), share in np.ndenumerate(shares):
            if share >= 0.05:
                colour = "white" if share > 0.5 else "black"
                axes.text(named, true, f"{100 * share:.0f}", ha="center", va="center", size=7, color=colour)

        labels = [short(source, 18) for source in row.sources]
        axes.set_xticks(places, labels, rotation=90, size=8)
        axes.set_yticks(places, labels, size=8)
        axes.set(xlabel="named author, % of the row", ylabel="true author")
        axes.invert_yaxis()

    return draw
