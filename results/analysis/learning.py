"""Do people get better from one trial to the next?"""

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
from results.statistics.curves import accuracy_by, slope
from results.statistics.estimates import Contrast, Measure

COLUMNS = [Column("Trial", "position", count), VERDICTS, ACCURACY]


@dataclass(frozen=True)
class PositionRow:
    position: int
    n: int
    accuracy: Measure


@dataclass(frozen=True)
class LearningCurve:
    n: int
    """The answers whose order is known."""
    by_position: list[PositionRow]
    slope: Contrast | None


@dataclass(frozen=True)
class Learning(Findings[StudyEvidence]):
    learning: LearningCurve

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        ordered = evidence.included & evidence.answers.order_known
        verdicts = evidence.answers.verdicts.where(ordered)
        positions = evidence.answers.position[ordered]

        rows = [PositionRow(each.level, each.n, each.accuracy) for each in accuracy_by(verdicts, positions)]
        change = slope(verdicts, positions)
        return cls(LearningCurve(len(verdicts), rows, Contrast.of(change) if change else None))

    def sections(self, evidence: StudyEvidence) -> Iterator[Section]:
        curve = self.learning
        if curve.slope is None or curve.slope.interval is None:
            return

        low, high = curve.slope.interval
        text = (
            f"Accuracy changes by {100 * curve.slope.difference:+.2f} points per trial "
            f"(95% interval {100 * low:+.2f} to {100 * high:+.2f})."
        )
        if curve.n < len(evidence.humans):
            text += f" This is on the {curve.n:,} answers whose order is known."

        yield Section(
            "learning",
            "Learning",
            text,
            tables=[ResultTable("learning", COLUMNS, curve.by_position)],
            drawing=trend({row.position: row.accuracy for row in curve.by_position}, "trial", "accuracy"),
        )
