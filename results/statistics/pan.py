"""PAN 2024's five metrics."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class PanMetrics:
    roc_auc: float
    brier: float
    """1 less the Brier score, so that higher is better."""
    c_at_1: float
    f1: float
    f05u: float
    mean: float


def pan_metrics(truth: np.ndarray, scores: np.ndarray) -> PanMetrics | None:
    """Truth is true where a high score is right. A score of exactly 0.5 is no answer."""
    if truth.all() or not truth.any():
        return None
    # scikit-learn takes most of a second to import, and a process that shows no results does not need it.
    from sklearn.metrics import roc_auc_score

    unanswered = np.count_nonzero(scores == 0.5)
    hits = np.count_nonzero(truth & (scores > 0.5))
    false_alarms = np.count_nonzero(~truth & (scores > 0.5))
    misses = np.count_nonzero(truth & (scores < 0.5))
    right = hits + np.count_nonzero(~truth & (scores < 0.5))

    roc_auc = float(roc_auc_score(truth, scores))
    brier = float(1 - np.mean((scores - truth.astype(float)) ** 2))
    c_at_1 = float((right + unanswered * right / len(truth)) / len(truth))
    f1 = float(2 * hits / (hits + false_alarms + np.count_nonzero(truth)))
    f05u = float(1.25 * hits / (1.25 * hits + 0.25 * (misses + unanswered) + false_alarms))
    return PanMetrics(roc_auc, brier, c_at_1, f1, f05u, mean=float(np.mean([roc_auc, brier, c_at_1, f1, f05u])))
