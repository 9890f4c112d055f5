"""ROC, calibration and learning."""

from typing import Any

import numpy as np

from results.statistics.estimates import Estimate
from results.statistics.verdicts import Verdicts, rate

ROC_POINTS = 200
BINS = 5


def roc(verdicts: Verdicts) -> dict[str, Any] | None:
    """The curve, and the true positives at thresholds that keep the false positives within 1% and 5%."""
    if not verdicts.has_scores:
        return None
    thresholds = np.append(np.inf, np.unique(verdicts.score)[::-1])
    sides = (np.sort(verdicts.score[verdicts.is_machine == side]) for side in (False, True))
    false, true = ((len(scores) - np.searchsorted(scores, thresholds)) / len(scores) for scores in sides)
    shown = np.unique(np.linspace(0, len(false) - 1, ROC_POINTS).round().astype(int))
    return {
        "false_positive_rate": false[shown].tolist(),
        "true_positive_rate": true[shown].tolist(),
        "tpr_at_1": float(true[false <= 0.01].max()),
        "tpr_at_5": float(true[false <= 0.05].max()),
    }


def calibration(verdicts: Verdicts) -> list[dict[str, float]]:
    """For bins of p_machine, the share that really is machine, with the classes weighted alike."""
    if not verdicts.has_scores:
        return []
    weights = 1 / np.where(verdicts.is_machine, verdicts.is_machine.sum(), (~verdicts.is_machine).sum())
    bins = np.minimum(BINS - 1, (verdicts.score * BINS).astype(int))
    return [
        {
            "p_machine": float(np.average(verdicts.score[own], weights=weights[own])),
            "machine": float(np.average(verdicts.is_machine[own], weights=weights[own])),
            "n": int(own.sum()),
        }
        for own in (bins == number for number in np.unique(bins))
    ]


def accuracy_by(verdicts: Verdicts, levels: np.ndarray, name: str) -> list[dict[str, Any]]:
    """The share of right answers at each level, such as each point of confidence."""
    rows = []
    for level in np.unique(levels[~np.isnan(levels)]):
        own = verdicts.where(levels == level)
        rows.append({name: int(level), "n": len(own), **rate("accuracy", own.mean(own.correct))})
    return rows


def slope(verdicts: Verdicts, positions: np.ndarray) -> Estimate | None:
    """The least-squares change in the share of right answers from one trial to the next."""
    centred = positions - positions.mean() if len(positions) else positions
    if not centred.any():
        return None
    value = float(centred @ verdicts.correct / (centred @ centred))
    residual = verdicts.correct - verdicts.correct.mean() - value * centred
    return Estimate(value, centred * residual / (centred @ centred), verdicts.story, verdicts.person)
