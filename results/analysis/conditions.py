"""Did the conditions make a difference?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Self

from results.analysis.interface import Findings
from results.analysis.side_by_side import ComparedRow, compared_rows
from results.evidence.judges import HUMANS
from results.evidence.study import StudyEvidence
from results.plain import INLINE
from results.report.columns import AUROC, BALANCED, JUDGE, VERDICTS, indecision_columns
from results.report.drawings import Dot, balanced_accuracies
from results.report.numbers import p_value, points
from results.report.section import Section
from results.report.tables import Column, ResultTable
from results.statistics.estimates import Contrast
from results.statistics.verdicts import Verdicts
from whowrote.significance import holm

CONTRAST_COLUMNS = [
    Column("From", "a"),
    Column("To", "b"),
    Column("Points", "difference", points),
    Column("p, Holm", "p_adjusted", p_value),
]


@dataclass(frozen=True)
class ConditionRow:
    condition: str
    judge: ComparedRow = field(metadata=INLINE)


@dataclass(frozen=True)
class ConditionContrast:
    a: str
    b: str
    contrast: Contrast = field(metadata=INLINE)
    """The humans' balanced accuracy in b, less that in a."""
    p_adjusted: float | None


@dataclass(frozen=True)
class Conditions(Findings[StudyEvidence]):
    by_condition: list[ConditionRow]
    contrasts: list[ConditionContrast]

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        names, answers = evidence.design.condition_names, evidence.answers
        if len(names) < 2:
            return cls([], [])

        arms = {name: answers.verdicts.where(evidence.included & (answers.condition == name)) for name in names}
        rows = []
        for name, humans in arms.items():
            if len(humans):
                rows += [ConditionRow(name, row) for row in compared_rows(evidence, evidence.judges_beside(humans))]
        return cls(rows, _contrasts(arms))

    def sections(self, evidence: StudyEvidence) -> Iterator[Section]:
        rows = self.by_condition
        if not rows:
            return

        indecision = indecision_columns(row.judge.performance.undecided for row in rows)
        columns = [Column("Condition", "condition"), JUDGE, VERDICTS, BALANCED, *indecision, AUROC]
        dots = [Dot(row.condition, row.judge.performance.balanced_accuracy) for row in rows if row.judge.kind == HUMANS]
        yield Section(
            "conditions",
            "By condition",
            "Contrasts in the humans' balanced accuracy, allowing for effects that vary by story.",
            tables=[
                ResultTable("contrasts", CONTRAST_COLUMNS, self.contrasts),
                ResultTable("by-condition", columns, rows),
            ],
            drawing=balanced_accuracies(dots),
        )


def _contrasts(arms: Mapping[str, Verdicts]) -> list[ConditionContrast]:
    estimates = {name: estimate for name, humans in arms.items() if (estimate := humans.balanced_accuracy())}
    contrasts = {(a, b): Contrast.of(estimates[b] - estimates[a]) for a, b in combinations(estimates, 2)}
    adjusted = holm([contrast.p for contrast in contrasts.values()])
    return [
        ConditionContrast(a, b, contrast, p) for ((a, b), contrast), p in zip(contrasts.items(), adjusted, strict=True)
    ]
