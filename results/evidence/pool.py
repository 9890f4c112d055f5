"""A pool's detectors on its test split, with no study."""

import numpy as np

from results.evidence.judges import Judge, detectors_on, verdicts_by_name
from results.evidence.subjects import Subjects
from whowrote.articles.models import Pool


class PoolEvidence:
    is_simulated = False

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.subjects = Subjects.of_pool(pool)
        self.share = float(self.subjects.is_machine.mean()) if len(self.subjects) else 0.5

        every_item = np.arange(len(self.subjects))
        judges = [detector.judge_of(every_item) for detector in detectors_on(pool, self.subjects)]
        self.judges = sorted(judges, key=_auroc, reverse=True)
        self.verdicts = verdicts_by_name(judges)


def _auroc(judge: Judge) -> float:
    estimate = judge.verdicts.auroc()
    return estimate.value if estimate else 0
