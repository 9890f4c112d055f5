"""How well did people, their majority and each detector do on the same texts?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from results.analysis.interface import Findings
from results.analysis.judge_rows import JudgeRow, judge_row, judges_section
from results.evidence.judges import HUMANS, DetectorJudge, Judge
from results.evidence.study import StudyEvidence
from results.report.columns import JUDGE
from results.report.numbers import decimals, p_value, points
from results.report.section import Section
from results.report.tables import Column, ResultTable
from results.statistics.estimates import Contrast

TEST_COLUMNS = [
    JUDGE,
    Column("p, against chance", "p_against_chance", p_value),
    Column("Points above the humans", "against_humans.difference", points),
    Column("p, against the humans", "against_humans.p", p_value),
    Column("d′", "d_prime", decimals),
    Column("Criterion", "criterion", decimals),
]


@dataclass(frozen=True, kw_only=True)
class ComparedRow(JudgeRow):
    against_humans: Contrast | None
    """In balanced accuracy."""


@dataclass(frozen=True)
class SideBySide(Findings[StudyEvidence]):
    needs_answers = False

    judges: list[ComparedRow]

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        return cls(compared_rows(evidence, evidence.judges))

    def sections(self, evidence: StudyEvidence) -> Iterator[Section]:
        yield judges_section(
            self.judges,
            evidence.share,
            clusters="stories and between participants",
            remark=evidence.design.trial_type.about_the_class,
        )
        if len(evidence.humans):
            tested = [row for row in self.judges if row.performance.n]
            yield Section(
                "tests",
                "Tests, sensitivity and bias",
                "Tests of balanced accuracy, paired on the same articles. A criterion above 0 is a leaning towards "
                "“human”.",
                tables=[ResultTable("tests", TEST_COLUMNS, tested)],
            )


def compared_rows(evidence: StudyEvidence, judges: Sequence[Judge]) -> list[ComparedRow]:
    """Each judge against the humans among them."""
    humans = next(judge for judge in judges if judge.kind == HUMANS)
    of_humans = humans.verdicts.balanced_accuracy()
    opened_at = evidence.study.opened_at

    rows = []
    for judge in judges:
        row = judge_row(judge, evidence.share)
        if isinstance(judge, DetectorJudge):
            row = replace(
                row,
                added_later=opened_at is not None and judge.run.created_at > opened_at,
                selected_against=judge.name == evidence.design.block.selected_against,
            )

        against_humans = None
        if judge is not humans and of_humans and (of_judge := judge.verdicts.balanced_accuracy()):
            against_humans = Contrast.of(of_judge - of_humans)
        rows.append(ComparedRow(**vars(row), against_humans=against_humans))
    return rows
