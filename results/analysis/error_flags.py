"""How often did people say yes to a trial's yes-or-no questions, such as whether a text has errors?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np

from results.analysis.interface import Findings
from results.evidence.study import StudyEvidence
from results.report.columns import VERDICTS
from results.report.drawings import PERCENT
from results.report.numbers import percent
from results.report.section import Section
from results.report.tables import Column, ResultTable
from results.statistics.estimates import Measure
from whowrote.web.figures import HUMAN_COLOUR, MACHINE_COLOUR, Drawing, short

CLASSES = ("human", "machine")
COLUMNS = [
    Column("Question", "question"),
    Column("Source", "source"),
    Column("Verdict", "verdict"),
    VERDICTS,
    Column("Yes", "yes", percent),
]


@dataclass(frozen=True)
class FlagRow:
    question: str
    source: str
    verdict: str
    n: int
    yes: Measure


@dataclass(frozen=True)
class ErrorFlags(Findings[StudyEvidence]):
    flags: list[FlagRow]

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        rows: list[FlagRow] = []
        for question in evidence.design.questions_on("trial"):
            if {value for value, _ in question.choices} == {"yes", "no"}:
                rows += _rows(evidence, question.name)
        return cls(rows)

    def sections(self, evidence: StudyEvidence) -> Iterator[Section]:
        if self.flags:
            yield Section(
                "flags",
                "Error flags",
                "By who wrote the text, and by what the participant judged.",
                tables=[ResultTable("flags", COLUMNS, self.flags)],
                drawing=_bars(self.flags),
            )


def _rows(evidence: StudyEvidence, question: str) -> Iterator[FlagRow]:
    verdicts = evidence.answers.verdicts
    given = np.array([details.get(question, "") for details in evidence.answers.details], dtype=object)
    answered = evidence.included & (given != "")
    said_yes = np.where(given == "yes", 1.0, 0.0)
    by_source = {"human": ~verdicts.is_machine, "machine": verdicts.is_machine}
    by_verdict = {"human": verdicts.said_machine == 0, "machine": verdicts.said_machine == 1}

    for source, verdict in product(CLASSES, CLASSES):
        chosen = answered & by_source[source] & by_verdict[verdict]
        if chosen.any():
            alike = verdicts.where(chosen)
            yield FlagRow(question, source, verdict, len(alike), Measure.rate(alike.mean(said_yes[chosen])))


def _bars(rows: Sequence[FlagRow]) -> Drawing:
    questions = list(dict.fromkeys(row.question for row in rows))
    groups = list(product(questions, CLASSES))

    def draw(figure: Any) -> None:
        figure.set_figheight(1 + 1.1 * len(questions))
        axes = figure.subplots()
        for verdict, colour, hatch, shift in (
            ("human", HUMAN_COLOUR, "", -0.2),
            ("machine", MACHINE_COLOUR, "///", 0.2),
        ):
            judged = [row for row in rows if row.verdict == verdict]
            places = [groups.index((row.question, row.source)) + shift for row in judged]
            shares = [row.yes.value for row in judged]
            axes.barh(places, shares, 0.38, color=colour, hatch=hatch, label=f"judged {verdict}")

        axes.set_yticks(range(len(groups)), [f"{short(question)}\n{source} text" for question, source in groups])
        axes.set(xlabel="answered yes", xlim=(0, 1))
        axes.invert_yaxis()
        axes.xaxis.set_major_formatter(PERCENT)
        figure.legend(loc="outside upper right", ncols=2)

    return draw
