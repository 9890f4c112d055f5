"""Does a detector hold up on altered texts, and on a generator that it was not fitted on?"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from detectors.models import Score
from detectors.scoring import UNSEEN
from results.analysis.interface import Findings
from results.evidence.pool import PoolEvidence
from results.evidence.subjects import Body
from results.report.columns import AUROC, BALANCED, JUDGE, VERDICTS
from results.report.numbers import decimals
from results.report.section import Section
from results.report.tables import Column, ResultTable
from results.statistics.estimates import Measure

VARIANT_COLUMNS = [JUDGE, Column("Test", "variant"), VERDICTS, AUROC, BALANCED]
QUANTILE_COLUMNS = [
    JUDGE,
    Column("Lowest", "lowest", decimals),
    Column("Lower quartile", "lower_quartile", decimals),
    Column("Median", "median", decimals),
    Column("Upper quartile", "upper_quartile", decimals),
    Column("Highest", "highest", decimals),
]


@dataclass(frozen=True)
class VariantRow:
    name: str
    variant: str
    n: int
    auroc: Measure
    balanced_accuracy: Measure


@dataclass(frozen=True)
class QuantileRow:
    """Of AUROC, over the texts as they are and their altered copies."""

    name: str
    lowest: float
    lower_quartile: float
    median: float
    upper_quartile: float
    highest: float


@dataclass(frozen=True)
class Robustness(Findings[PoolEvidence]):
    robustness: list[VariantRow]
    robustness_quantiles: list[QuantileRow]

    @classmethod
    def of(cls, evidence: PoolEvidence) -> Self:
        rows = list(_variant_rows(evidence))

        quantiles = []
        for name in dict.fromkeys(row.name for row in rows):
            if as_they_are := evidence.verdicts[name].auroc():
                altered = [row.auroc.value for row in rows if row.name == name and not row.variant.startswith(UNSEEN)]
                aurocs = [as_they_are.value, *(value for value in altered if value is not None)]
                quantiles.append(QuantileRow(name, *np.quantile(aurocs, [0, 0.25, 0.5, 0.75, 1]).tolist()))
        return cls(rows, quantiles)

    def sections(self, evidence: PoolEvidence) -> Iterator[Section]:
        if self.robustness:
            yield Section(
                "robustness",
                "Robustness",
                "AUROC over the texts as they are and their altered copies; then each test. An unseen generator was "
                "left out of the fit.",
                tables=[
                    ResultTable("robustness-quantiles", QUANTILE_COLUMNS, self.robustness_quantiles),
                    ResultTable("robustness", VARIANT_COLUMNS, self.robustness),
                ],
            )


def _variant_rows(evidence: PoolEvidence) -> Iterator[VariantRow]:
    stored = Score.objects.filter(run__pool=evidence.pool, run__name__in=evidence.verdicts).exclude(variant="")
    rows = stored.order_by("run", "variant").values_list("run__name", "variant", "article", "digest", "p_machine")
    by_variant: dict[tuple[str, str], dict[Body, float]] = defaultdict(dict)
    for name, variant, key, digest, score in rows:
        by_variant[name, variant][key, digest] = score

    for (name, variant), scores in by_variant.items():
        p_machine = evidence.subjects.p_machine(scores)
        verdicts = evidence.subjects.verdicts(np.flatnonzero(~np.isnan(p_machine)), p_machine)
        auroc, balanced = Measure.rate(verdicts.auroc()), Measure.rate(verdicts.balanced_accuracy())
        yield VariantRow(name, variant, len(verdicts), auroc, balanced)
