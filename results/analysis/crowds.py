"""How much better is the majority of several people than one?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from results.analysis.interface import Findings
from results.evidence.judges import MAJORITY
from results.evidence.study import StudyEvidence
from results.report.columns import BALANCED
from results.report.drawings import trend
from results.report.numbers import count
from results.report.section import Section
from results.report.tables import Column, ResultTable
from results.statistics.agreement import crowd_is_right
from results.statistics.estimates import Measure

LARGEST_CROWD = 51
COLUMNS = [Column("People", "size", count), BALANCED]


@dataclass(frozen=True)
class CrowdRow:
    size: int
    balanced_accuracy: Measure


@dataclass(frozen=True)
class Crowds(Findings[StudyEvidence]):
    crowd: list[CrowdRow]

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        majority = evidence.verdicts.get(MAJORITY)
        if majority is None or not majority.has_both_classes:
            return cls([])

        right, total = evidence.votes.right[majority.item], evidence.votes.total[majority.item]
        # Up to the fewest votes that any article has, so that every size is measured on the same articles.
        largest = min(LARGEST_CROWD, int(total.min()))
        rows = []
        for size in range(1, largest + 1, 2):
            estimate = majority.class_mean(crowd_is_right(right, total, size))
            rows.append(CrowdRow(size, Measure.symmetric(estimate)))
        return cls(rows)

    def sections(self, evidence: StudyEvidence) -> Iterator[Section]:
        if len(self.crowd) > 1:
            by_size = {row.size: row.balanced_accuracy for row in self.crowd}
            yield Section(
                "crowd",
                "Crowds",
                "The majority of a random few of each article's judges. Odd numbers have no ties. Intervals are over "
                "stories alone.",
                tables=[ResultTable("crowd", COLUMNS, self.crowd)],
                drawing=trend(by_size, "people who vote", "balanced accuracy"),
            )
