"""Are people right more often when they are sure?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from results.analysis.interface import Findings
from results.evidence.study import StudyEvidence
from results.report.columns import ACCURACY, VERDICTS
from results.report.drawings import trend
from results.report.numbers import count
from results.report.section import Section
from results.report.tables import Column, ResultTable
from results.statistics.curves import accuracy_by
from results.statistics.estimates import Measure

COLUMNS = [Column("Confidence", "confidence", count), VERDICTS, ACCURACY]


@dataclass(frozen=True)
class ConfidenceRow:
    confidence: int
    n: int
    accuracy: Measure


@dataclass(frozen=True)
class Confidence(Findings[StudyEvidence]):
    confidence: list[ConfidenceRow]

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        levels = accuracy_by(evidence.humans, evidence.answers.confidence[evidence.included])
        return cls([ConfidenceRow(each.level, each.n, each.accuracy) for each in levels])

    def sections(self, evidence: StudyEvidence) -> Iterator[Section]:
        if self.confidence:
            yield Section(
                "confidence",
                "Confidence",
                "Whether people are right more often when they are sure.",
                tables=[ResultTable("confidence", COLUMNS, self.confidence)],
                drawing=trend({row.confidence: row.accuracy for row in self.confidence}, "confidence", "accuracy"),
            )
