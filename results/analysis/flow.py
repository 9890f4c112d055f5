"""What became of those who started, and does excluding people change the result?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from experiments.design.value import Include
from experiments.progress import FLOW, participant_flow
from results.analysis.interface import Findings
from results.evidence.study import StudyEvidence
from results.report.columns import BALANCED, VERDICTS
from results.report.numbers import count
from results.report.section import Section
from results.report.tables import Column, ResultTable
from results.statistics.estimates import Measure

FINISHERS: dict[Include, str] = {"counted": "excluded people left out", "finished": "excluded people included"}
FLOW_COLUMNS = [Column("Condition", "condition"), *(Column(status.capitalize(), status, count) for status in FLOW)]
EXCLUSION_COLUMNS = [Column("Finishers", "participants"), VERDICTS, BALANCED]


@dataclass(frozen=True)
class ExclusionRow:
    participants: str
    n: int
    balanced_accuracy: Measure


@dataclass(frozen=True)
class Flow(Findings[StudyEvidence]):
    needs_answers = False

    flow: dict[str, dict[str, int]]
    """By condition and status."""
    exclusions: list[ExclusionRow]

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        rows = []
        for include, words in FINISHERS.items():
            verdicts = evidence.answers.verdicts.where(evidence.answers.by(include))
            rows.append(ExclusionRow(words, len(verdicts), Measure.rate(verdicts.balanced_accuracy())))
        return cls(participant_flow(evidence.study), rows)

    def sections(self, evidence: StudyEvidence) -> Iterator[Section]:
        if any(counts["started"] for counts in self.flow.values()):
            rows = [{"condition": condition, **counts} for condition, counts in self.flow.items()]
            tables = [
                ResultTable("flow", FLOW_COLUMNS, rows),
                ResultTable("exclusions", EXCLUSION_COLUMNS, self.exclusions),
            ]
            yield Section("flow", "Participant flow and exclusions", tables=tables)
