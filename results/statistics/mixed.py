"""The logistic mixed model of being right, by the Laplace approximation as in lme4's glmer."""

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from results.statistics.estimates import LEVEL

FEWEST_GROUPS = 5
MOST_LEVELS = 30
LARGEST_SE = 10
MOST_CROSSED = 2500
"""Crossed intercepts cost the cube of the smaller group's size."""


def fit_mixed_model(
    correct: np.ndarray,
    factors: Mapping[str, Sequence[Any]],
    groups: Mapping[str, np.ndarray],
    first: Mapping[str, Sequence[str]],
) -> dict[str, Any]:
    """`factors` holds each answer's level, or None. The baseline is the lowest level, unless `first` orders them.

    Where the model cannot be estimated there are no terms, and `problem` says why.
    """
    orders = ordered_levels(factors, first)
    notes = [f"{name} is left out: it has fewer than two levels." for name in factors if name not in orders]
    whole = np.ones(len(correct), bool)
    for name in orders:
        whole &= [level is not None for level in factors[name]]
    if not whole.all():
        notes.append(f"{np.sum(~whole):,} answers are left out because a term has no value for them.")
    columns = {}
    for name, order in orders.items():
        values = np.array(factors[name], dtype=object)[whole]
        present = set(values)
        levels = [level for level in order if level in present]
        if len(levels) > MOST_LEVELS:
            return no_model(f"{name} has {len(levels)} levels, and a term may have {MOST_LEVELS}.")
        for index, level in enumerate(levels):
            if len(set(correct[whole][values == level])) < 2:
                return no_model(
                    f"The answers with {name}={level} are all right or all wrong, so its odds are infinite."
                )
            if index:
                columns[f"{name}={level}"] = (values == level).astype(float)
    result = _fit(correct[whole], columns, {name: own[whole] for name, own in groups.items()})
    formula = " + ".join([*(orders or ["1"]), *(f"(1 | {name})" for name in groups)])
    return result | {
        "formula": f"correct ~ {formula}",
        "n": int(whole.sum()),
        "notes": notes + result["notes"],
    }


def ordered_levels(factors: Mapping[str, Sequence[Any]], first: Mapping[str, Sequence[str]]) -> dict[str, list[Any]]:
    """The levels of each factor that has at least two, baseline first."""
    orders = {}
    for name, own in factors.items():
        levels = sorted(set(own) - {None}, key=lambda level: (isinstance(level, str), level))
        if len(levels) > 1:
            orders[name] = list(dict.fromkeys([*(level for level in first.get(name, ()) if level in levels), *levels]))
    return orders


def crossed_size(groups: Mapping[str, np.ndarray]) -> int:
    return min(len(np.unique(own)) for own in groups.values()) if len(groups) > 1 else 0


def _fit(correct: np.ndarray, columns: dict[str, np.ndarray], groups: dict[str, np.ndarray]) -> dict[str, Any]:
    for name, own in groups.items():
        if len(set(own)) < FEWEST_GROUPS:
            return no_model(f"It needs at least {FEWEST_GROUPS} {name}s, and has {len(set(own))}.")
        if len(set(own)) == len(own):
            return no_model(f"It needs {name}s with more than one answer.")
    if crossed_size(groups) > MOST_CROSSED:
        return no_model(
            f"With over {MOST_CROSSED:,} articles and as many participants it would take hours. Use "
            "intercepts for articles alone."
        )
    if len(set(correct)) < 2:
        return no_model("The answers are all right or all wrong.")
    if np.linalg.matrix_rank(np.column_stack([np.ones(len(correct)), *columns.values()])) <= len(columns):
        return no_model("Some terms cannot be told apart among these participants. Choose fewer, or wait for more.")
    try:
        import glmm
    except ModuleNotFoundError:
        return no_model("The glmm library has no build for this processor. The replication package refits it in R.")
    # Plain names, since a level's own name could be read as part of the formula.
    data = {f"x{i}": column for i, column in enumerate(columns.values())}
    formula = "y ~ " + " + ".join([*(data or ["1"]), *(f"(1 | {name})" for name in groups)])
    data |= {"y": correct.astype(float)} | {name: own.astype(str) for name, own in groups.items()}
    with warnings.catch_warnings(action="ignore"):
        fit = glmm.fit(data, formula, "binomial")
    if not fit.converged or not np.all(np.asarray(fit.se) < LARGEST_SE):
        return no_model("The fit did not converge. There are too few answers for this many terms.")
    deviations = {name: math.sqrt(variance) for (name, _), variance in zip(fit.re_groups, fit.tau2, strict=True)}
    return {
        "terms": [_term(*each) for each in zip(["(Intercept)", *columns], fit.beta, fit.se, strict=True)],
        "random": [{"group": name, "sd": deviations[name]} for name in groups],
        "problem": None,
        "notes": [
            f"The variance between {name}s is estimated as zero." for name, sd in deviations.items() if sd < 1e-4
        ],
    }


def _term(name: str, estimate: float, se: float) -> dict[str, Any]:
    half = float(ndtri((1 + LEVEL) / 2)) * se
    return {
        "term": name,
        "estimate": float(estimate),
        "se": float(se),
        "p": float(2 * ndtr(-abs(estimate / se))),
        "odds_ratio": math.exp(estimate),
        "odds_ratio_interval": (math.exp(estimate - half), math.exp(estimate + half)),
    }


def no_model(problem: str) -> dict[str, Any]:
    return {"terms": [], "random": [], "problem": problem, "notes": []}
