"""PAN 2024's five metrics."""

import numpy as np


def pan_metrics(truth: np.ndarray, scores: np.ndarray) -> dict[str, float] | None:
    """Truth is true where the second text is the human's. A score of exactly 0.5 is no answer."""
    # scikit-learn takes most of a second to import, and only pairs need it.
    from sklearn.metrics import roc_auc_score

    if truth.all() or not truth.any():
        return None
    count, unanswered = len(truth), np.sum(scores == 0.5)
    hits, false_alarms = np.sum(truth & (scores > 0.5)), np.sum(~truth & (scores > 0.5))
    misses, right = np.sum(truth & (scores < 0.5)), hits + np.sum(~truth & (scores < 0.5))
    metrics = {
        "roc_auc": roc_auc_score(truth, scores),
        "brier": 1 - np.mean((scores - truth) ** 2),
        "c_at_1": (right + unanswered * right / count) / count,
        "f1": 2 * hits / (hits + false_alarms + truth.sum()),
        "f05u": 1.25 * hits / (1.25 * hits + 0.25 * (misses + unanswered) + false_alarms),
    }
    return {name: float(value) for name, value in (metrics | {"mean": np.mean(list(metrics.values()))}).items()}
