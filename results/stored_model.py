"""A mixed model's fit, kept under a digest of its exact data and of the code that fitted it."""

import inspect
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from django.conf import settings

from results.statistics import formula, mixed
from whowrote.server.file_cache import CachedResult

QUICK_ANSWERS = 20_000
QUICK_WORK = 4_000_000
"""Answers times crossed random effects. This many take a few seconds."""
METHOD = [inspect.getsource(module) for module in (formula, mixed)]


class StoredModel:
    def __init__(
        self,
        correct: np.ndarray,
        factors: Mapping[str, Sequence[Any]],
        groups: Mapping[str, np.ndarray],
        baselines: Mapping[str, Sequence[str]],
        *,
        slopes: bool,
    ) -> None:
        self.formula = formula.choose_formula(correct, factors, groups, baselines, slopes=slopes)
        self.fit = partial(mixed.fit_mixed_model, correct, factors, groups, baselines, slopes=slopes)

        levels = {name: [repr(level) for level in values] for name, values in factors.items()}
        members = {name: codes.tolist() for name, codes in groups.items()}
        self.kept = CachedResult(
            settings.CACHE / "mixed-models", [METHOD, slopes, correct.tolist(), levels, members, baselines]
        )

    @property
    def slow(self) -> bool:
        answers, crossed = len(self.formula.correct), self.formula.crossed_size
        return crossed <= mixed.MOST_CROSSED and (answers > QUICK_ANSWERS or answers * crossed > QUICK_WORK)

    def result(self, *, patient: bool) -> dict[str, Any]:
        if self.slow and not patient and not self.kept.exists():
            waiting = mixed.no_model("A model of this size is fitted by a worker, when you ask for it.")
            return waiting | {"waiting": True}
        return self.kept.outcome(self.fit)
