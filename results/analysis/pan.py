"""How would each judge stand in PAN's shared task? Only for a trial type that is that task."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from results.analysis.interface import Findings
from results.evidence.study import StudyEvidence
from results.plain import INLINE
from results.report.columns import JUDGE
from results.report.numbers import decimals
from results.report.section import Section
from results.report.tables import Column, ResultTable
from results.statistics.pan import PanMetrics, pan_metrics

COLUMNS = [
    JUDGE,
    Column("ROC-AUC", "roc_auc", decimals),
    Column("1 - Brier", "brier", decimals),
    Column("c@1", "c_at_1", decimals),
    Column("F1", "f1", decimals),
    Column("F0.5u", "f05u", decimals),
    Column("Mean", "mean", decimals),
]


@dataclass(frozen=True)
class PanRow:
    name: str
    metrics: PanMetrics = field(metadata=INLINE)


@dataclass(frozen=True)
class Pan(Findings[StudyEvidence]):
    pan: list[PanRow]

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        if not evidence.design.trial_type.has_pan_metrics:
            return cls([])

        rows = []
        for name, verdicts in evidence.verdicts.items():
            scores = verdicts.score if verdicts.has_scores else verdicts.said_machine
            if metrics := pan_metrics(verdicts.is_machine, scores):
                rows.append(PanRow(name, metrics))
        return cls(rows)

    def sections(self, evidence: StudyEvidence) -> Iterator[Section]:
        if self.pan:
            text = "These keep PAN's own rules, in which a score of exactly 0.5 is no answer."
            yield Section("pan", "PAN's metrics", text, tables=[ResultTable("pan", COLUMNS, self.pan)])
