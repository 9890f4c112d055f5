"""A mixed model's fit, kept under a digest of its exact data and of the code that fitted it."""

import dataclasses
import hashlib
import inspect

import numpy as np
from django.conf import settings

from results.statistics import mixed
from results.statistics.formula import Formula
from whowrote.options import parse
from whowrote.server.file_cache import CachedResult

QUICK_ANSWERS = 20_000
QUICK_WORK = 4_000_000
"""Answers times crossed random effects. This many take a few seconds."""
METHOD = inspect.getsource(mixed)


class StoredModel:
    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        inputs = {
            "method": METHOD,
            "formula": formula.written(),
            "degrees_of_freedom": formula.degrees_of_freedom,
            "notes": formula.notes,
            "correct": _digest(formula.correct),
            "levels": [repr(term.levels) for term in formula.terms],
            "terms": [_digest(term.codes) for term in formula.terms],
            "groups": [_digest(effect.codes) for effect in formula.random_effects],
        }
        self.kept = CachedResult(settings.CACHE / "mixed-models", inputs)

    def is_quick(self) -> bool:
        """Whether it is kept, is small, or is so large that it is refused at once."""
        answers, crossed = len(self.formula.correct), self.formula.crossed_size
        is_small = answers <= QUICK_ANSWERS and answers * crossed <= QUICK_WORK
        return is_small or crossed > mixed.MOST_CROSSED or self.kept.exists()

    def fitted(self) -> mixed.FittedModel:
        stored = self.kept.outcome(lambda: dataclasses.asdict(mixed.fit_mixed_model(self.formula)))
        return parse(mixed.FittedModel, stored)


def _digest(values: np.ndarray) -> str:
    return hashlib.sha256(values.astype(float).tobytes()).hexdigest()
