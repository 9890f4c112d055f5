"""How well do a judge's scores rank the texts, and do they mean what they say?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from results.analysis.interface import Evidence, Findings
from results.evidence.judges import HUMANS
from results.report.drawings import Line, unit_square
from results.report.section import Section
from results.statistics.curves import CalibrationBin, Roc, calibration, roc


@dataclass(frozen=True)
class Scores(Findings[Evidence]):
    needs_answers = False

    roc: dict[str, Roc]
    calibration: dict[str, list[CalibrationBin]]

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        judges = evidence.verdicts
        return cls(
            roc={name: curve for name, verdicts in judges.items() if (curve := roc(verdicts.rated))},
            calibration={name: calibration(verdicts) for name, verdicts in judges.items() if name != HUMANS},
        )

    def sections(self, evidence: Evidence) -> Iterator[Section]:
        judges = [judge.name for judge in evidence.judges]

        lines = {name: Line(curve.false_positive_rate, curve.true_positive_rate) for name, curve in self.roc.items()}
        if lines:
            yield Section(
                "roc",
                "ROC curves",
                "The humans' curve comes from their confidence." if HUMANS in lines else "",
                drawing=unit_square(lines, judges, "human texts called machine", "machine texts caught"),
            )

        lines = {name: _line_through(bins) for name, bins in self.calibration.items() if bins}
        if lines:
            yield Section(
                "calibration",
                "Calibration",
                "On the diagonal, a score means what it says.",
                drawing=unit_square(lines, judges, "p_machine", "share that is machine, at equal odds"),
            )


def _line_through(bins: Sequence[CalibrationBin]) -> Line:
    return Line([each.p_machine for each in bins], [each.machine for each in bins])
