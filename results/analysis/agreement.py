"""Do the judges agree, and where is only one of two right?"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Self

from results.analysis.interface import Findings
from results.evidence.judges import HUMANS
from results.evidence.study import StudyEvidence
from results.report.numbers import decimals, tally
from results.report.section import Section
from results.report.tables import Column, ResultTable
from results.statistics.agreement import cohen_kappa, cross_table, fleiss_kappa

COLUMNS = [
    Column("A", "a"),
    Column("B", "b"),
    Column("Cohen's kappa", "kappa", decimals),
    Column("Both right", "both_right", tally),
    Column("Only A right", "only_a_right", tally),
    Column("Only B right", "only_b_right", tally),
    Column("Both wrong", "both_wrong", tally),
]


@dataclass(frozen=True)
class AgreementRow:
    a: str
    b: str
    kappa: float | None
    both_right: float
    only_a_right: float
    only_b_right: float
    both_wrong: float


@dataclass(frozen=True)
class Agreement(Findings[StudyEvidence]):
    needs_answers = False

    agreement: list[AgreementRow]
    """Between the judges that give one verdict per item."""
    fleiss_kappa: float | None
    """Among the participants."""

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        names = [name for name in evidence.verdicts if name != HUMANS]
        rows = []
        for a, b in combinations(names, 2):
            first, second = evidence.verdicts[a], evidence.verdicts[b]
            (both, only_a), (only_b, neither) = cross_table(first.correct, second.correct).tolist()
            kappa = cohen_kappa(first.said_machine, second.said_machine)
            rows.append(AgreementRow(a, b, kappa, both, only_a, only_b, neither))
        return cls(rows, fleiss_kappa(evidence.votes.for_machine, evidence.votes.total))

    def sections(self, evidence: StudyEvidence) -> Iterator[Section]:
        if not self.agreement:
            return

        text = "Counts are articles, and an undecided verdict is half right and half wrong."
        if self.fleiss_kappa is not None:
            text += f" Among the participants, Fleiss' kappa is {self.fleiss_kappa:.3f}."
        table = ResultTable("agreement", COLUMNS, self.agreement)
        yield Section("agreement", "Agreement, and who fails where", text, tables=[table])
