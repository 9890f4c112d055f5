"""Mean token log-probability (Solaiman et al., 2019)."""

import numpy as np

from detectors.methods.zero_shot import Reading, ZeroShot


class Likelihood(ZeroShot):
    """mean log p(token | the tokens before it)"""

    summary = "How likely a language model finds the text."

    @staticmethod
    def statistic(*readings: Reading) -> float:
        return float(np.mean(readings[0]["log_prob"]))
