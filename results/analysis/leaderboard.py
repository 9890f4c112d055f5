"""Which of a pool's detectors does best on its test split?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from results.analysis.interface import Findings
from results.analysis.judge_rows import JudgeRow, judge_row, judges_section
from results.evidence.pool import PoolEvidence
from results.report.numbers import percent
from results.report.section import Section
from results.report.tables import Column
from results.statistics.curves import roc

STRICT_COLUMNS = [
    Column("Caught at 1% false alarms", "tpr_at_1", percent),
    Column("Caught at 5% false alarms", "tpr_at_5", percent),
]


@dataclass(frozen=True, kw_only=True)
class RankedRow(JudgeRow):
    tpr_at_1: float | None = None
    tpr_at_5: float | None = None


@dataclass(frozen=True)
class Leaderboard(Findings[PoolEvidence]):
    pool: str
    machine_share: float
    judges: list[RankedRow]

    @classmethod
    def of(cls, evidence: PoolEvidence) -> Self:
        rows = []
        for judge in evidence.judges:
            row = RankedRow(**vars(judge_row(judge, evidence.share)))
            if curve := roc(judge.verdicts):
                row = replace(row, tpr_at_1=curve.tpr_at_1, tpr_at_5=curve.tpr_at_5)
            rows.append(row)
        return cls(evidence.pool.name, evidence.share, rows)

    def sections(self, evidence: PoolEvidence) -> Iterator[Section]:
        yield judges_section(self.judges, self.machine_share, clusters="stories", more_columns=STRICT_COLUMNS)
