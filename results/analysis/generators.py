"""Which generator is hardest to catch?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from results.analysis.interface import Evidence, Findings
from results.report.columns import AUROC, BALANCED, JUDGE, VERDICTS, indecision_columns
from results.report.numbers import percent
from results.report.section import Section
from results.report.tables import Column, ResultTable
from results.statistics.estimates import Measure

EQUAL_ODDS = 0.5


@dataclass(frozen=True)
class GeneratorRow:
    """One judge on a generator's items, and on those that have no machine text."""

    generator: str
    name: str
    n: int
    """The verdicts on the generator's items."""
    balanced_accuracy: Measure
    undecided: float | None
    accuracy_decided: Measure
    recall: Measure
    auroc: Measure


@dataclass(frozen=True)
class Generators(Findings[Evidence]):
    by_generator: list[GeneratorRow]

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        rows = []
        for generator in evidence.subjects.generators():
            is_its_item = evidence.subjects.generator == generator
            is_compared = is_its_item | (evidence.subjects.generator == "")
            for name, verdicts in evidence.verdicts.items():
                compared = verdicts.where(is_compared[verdicts.item])
                row = GeneratorRow(
                    generator=generator,
                    name=name,
                    n=int(np.count_nonzero(is_its_item[compared.item])),
                    balanced_accuracy=Measure.rate(compared.balanced_accuracy()),
                    undecided=compared.undecided_share(EQUAL_ODDS),
                    accuracy_decided=Measure.rate(compared.accuracy_among_decided(EQUAL_ODDS)),
                    recall=Measure.rate(compared.recall(machine=True)),
                    auroc=Measure.rate(compared.rated.auroc()),
                )
                rows.append(row)
        return cls(rows)

    def sections(self, evidence: Evidence) -> Iterator[Section]:
        if len({row.generator for row in self.by_generator}) < 2:
            return

        columns = [
            Column("Generator", "generator"),
            JUDGE,
            VERDICTS,
            Column("Caught", "recall", percent),
            BALANCED,
            *indecision_columns(row.undecided for row in self.by_generator),
            AUROC,
        ]
        yield Section(
            "generators",
            "By generator",
            "Each generator's articles against the human ones.",
            tables=[ResultTable("by-generator", columns, self.by_generator)],
        )
