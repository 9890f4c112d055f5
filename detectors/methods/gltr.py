"""The share of tokens among a model's ten likeliest (Gehrmann et al., 2019)."""

import numpy as np

from detectors.methods.zero_shot import Reading, ZeroShot


class Gltr(ZeroShot):
    """mean [rank(token) <= 10]"""

    summary = "The share of words among a language model's ten likeliest. Also colours an article's words."

    @staticmethod
    def statistic(*readings: Reading) -> float:
        return float(np.mean(readings[0]["rank"] <= 10))
