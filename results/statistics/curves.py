"""ROC, calibration and learning."""

from dataclasses import dataclass

import numpy as np

from results.statistics.estimates import Estimate, Measure
from results.statistics.verdicts import Verdicts

ROC_POINTS = 200
BINS = 5


@dataclass(frozen=True)
class Roc:
    false_positive_rate: list[float]
    true_positive_rate: list[float]
    tpr_at_1: float
    """At the best threshold that keeps the false positives within 1%."""
    tpr_at_5: float


@dataclass(frozen=True)
class CalibrationBin:
    p_machine: float
    machine: float
    """The share that really is machine."""
    n: int


@dataclass(frozen=True)
class AccuracyAtLevel:
    level: int
    n: int
    accuracy: Measure


def roc(verdicts: Verdicts) -> Roc | None:
    if not verdicts.has_scores:
        return None
    # scikit-learn takes most of a second to import, and a process that shows no results does not need it.
    from sklearn.metrics import roc_curve

    false, true, _ = roc_curve(verdicts.is_machine, verdicts.score, drop_intermediate=False)
    shown = np.unique(np.linspace(0, len(false) - 1, ROC_POINTS).round().astype(int))
    return Roc(
        false_positive_rate=false[shown].tolist(),
        true_positive_rate=true[shown].tolist(),
        tpr_at_1=float(true[false <= 0.01].max()),
        tpr_at_5=float(true[false <= 0.05].max()),
    )


def calibration(verdicts: Verdicts) -> list[CalibrationBin]:
    """Bins of p_machine with the classes weighted alike, which scikit-learn's curve cannot do."""
    if not verdicts.has_scores:
        return []
    machines = np.count_nonzero(verdicts.is_machine)
    weights = 1 / np.where(verdicts.is_machine, machines, len(verdicts) - machines)
    numbers = np.minimum(BINS - 1, (verdicts.score * BINS).astype(int))

    bins = []
    for number in np.unique(numbers):
        inside = numbers == number
        p_machine = np.average(verdicts.score[inside], weights=weights[inside])
        machine = np.average(verdicts.is_machine[inside], weights=weights[inside])
        bins.append(CalibrationBin(float(p_machine), float(machine), int(np.count_nonzero(inside))))
    return bins


def accuracy_by(verdicts: Verdicts, levels: np.ndarray) -> list[AccuracyAtLevel]:
    """The share of right answers at each level, such as each point of confidence."""
    rows = []
    for level in np.unique(levels[~np.isnan(levels)]):
        at_level = verdicts.where(levels == level)
        rows.append(AccuracyAtLevel(int(level), len(at_level), Measure.rate(at_level.mean(at_level.correct))))
    return rows


def slope(verdicts: Verdicts, positions: np.ndarray) -> Estimate | None:
    """The least-squares change in the share of right answers from one trial to the next."""
    centred = positions - positions.mean() if len(positions) else positions
    if not centred.any():
        return None
    value = float(centred @ verdicts.correct / (centred @ centred))
    residual = verdicts.correct - verdicts.correct.mean() - value * centred
    return Estimate(value, centred * residual / (centred @ centred), verdicts.story, verdicts.person)
