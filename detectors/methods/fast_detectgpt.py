"""Conditional probability curvature (Bao et al., 2024), in its analytic form with one model."""

import numpy as np

from detectors.methods.zero_shot import Reading, ZeroShot


class FastDetectGpt(ZeroShot):
    """(sum log p(token) - sum E[log p]) / sqrt(sum Var[log p])"""

    summary = "Whether the words are likelier than a language model expects of its own."

    @staticmethod
    def statistic(*readings: Reading) -> float:
        (own,) = readings
        return float(np.sum(own["log_prob"] - own["expected"]) / np.sqrt(np.sum(own["variance"]) + 1e-9))
