"""Simulated studies of two conditions, and what the mixed model says of each."""

from itertools import islice

import numpy as np

from results.statistics.formula import choose_formula
from results.statistics.mixed import fit_mixed_model
from results.statistics.power import Assumptions, Size, simulate

SIXTEEN_ARTICLES = Size(articles=16, people=100, trials=16)


def condition_effects(studies, *, effect_sd, accuracies=(0.58, 0.58), slopes=True):
    """The condition's row of each study's model, with 16 articles and 200 people. The studies are always the same."""
    assumptions = Assumptions(effect_sd=effect_sd)
    simulated = simulate(list(accuracies), SIXTEEN_ARTICLES, assumptions, np.random.default_rng(0))
    for first, second in islice(simulated, studies):
        groups = {
            "article": np.concatenate([first.item, second.item]),
            "participant": np.concatenate([first.person, second.person]),
        }
        factors = {"condition": ["a"] * len(first) + ["b"] * len(second)}
        correct = np.concatenate([first.correct, second.correct])
        yield fit_mixed_model(choose_formula(correct, factors, groups, {}, slopes=slopes)).terms[1]
