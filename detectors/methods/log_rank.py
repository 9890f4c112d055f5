"""Mean log-rank of the tokens (Mitchell et al., 2023)."""

import numpy as np

from detectors.methods.zero_shot import Reading, ZeroShot


class LogRank(ZeroShot):
    """-mean log rank(token), where the likeliest token has rank 1"""

    summary = "How high a language model ranks each word."

    @staticmethod
    def statistic(*readings: Reading) -> float:
        return -float(np.mean(np.log(readings[0]["rank"])))
