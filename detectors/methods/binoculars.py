"""Perplexity over cross-perplexity of two related models (Hans et al., 2024)."""

import numpy as np

from detectors.methods.zero_shot import PairOptions, Reading, ZeroShot


class Binoculars(ZeroShot):
    """-sum log q(token) / sum E_p[log q], where p is the observer and q the performer"""

    options_class = PairOptions
    summary = "How surprising the text is to one model, against how surprising another model is to it."

    @staticmethod
    def statistic(*readings: Reading) -> float:
        _, performer = readings
        return -float(np.sum(performer["log_prob"]) / np.sum(performer["cross"]))
