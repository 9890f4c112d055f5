"""A mixed model's fit, kept under a digest of the exact data that it was fitted to."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from results.statistics.mixed import MOST_CROSSED, crossed_size, fit_mixed_model, no_model, ordered_levels
from whowrote.keeping import Kept

QUICK_ANSWERS, QUICK_CROSSED = 20_000, 200


class StoredModel:
    def __init__(
        self,
        correct: np.ndarray,
        factors: Mapping[str, Sequence[Any]],
        groups: Mapping[str, np.ndarray],
        first: Mapping[str, Sequence[str]],
    ) -> None:
        self.arguments = correct, factors, groups, first
        data = [correct.tolist(), factors, {name: own.tolist() for name, own in groups.items()}, first]
        self.kept = Kept("mixed-models", data)
        size = crossed_size(groups)
        self.slow = size <= MOST_CROSSED and (len(correct) > QUICK_ANSWERS or size > QUICK_CROSSED)

    def levels(self) -> dict[str, list[Any]]:
        return ordered_levels(self.arguments[1], self.arguments[3])

    def result(self, *, patient: bool) -> dict[str, Any]:
        if self.slow and not patient and not self.kept.exists():
            return no_model("A model of this size is fitted by a worker, when you ask for it.") | {"waiting": True}
        return self.kept.outcome(lambda: fit_mixed_model(*self.arguments))
