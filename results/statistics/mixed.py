"""The logistic mixed model of being right, by the Laplace approximation as in lme4's glmer."""

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from results.statistics.estimates import LEVEL
from results.statistics.formula import Formula, RandomEffect, choose_formula

FEWEST_GROUPS = 5
MOST_LEVELS = 30
LARGEST_SE = 10
SMALLEST_SD = 1e-4
MOST_CROSSED = 2500


def fit_mixed_model(
    correct: np.ndarray,
    factors: Mapping[str, Sequence[Any]],
    groups: Mapping[str, np.ndarray],
    baselines: Mapping[str, Sequence[str]],
    *,
    slopes: bool = True,
) -> dict[str, Any]:
    """Where the model cannot be estimated there are no terms, and `problem` says why."""
    formula = choose_formula(correct, factors, groups, baselines, slopes=slopes)
    problem = _obstacle(formula)
    result = no_model(problem) if problem else _fit(formula)
    return result | {
        "formula": formula.written(),
        "n": len(formula.correct),
        "degrees_of_freedom": formula.degrees_of_freedom,
        "notes": formula.notes + result["notes"],
    }


def no_model(problem: str) -> dict[str, Any]:
    return {"terms": [], "random": [], "slopes": [], "problem": problem, "notes": []}


def _obstacle(formula: Formula) -> str | None:
    correct = formula.correct
    for term in formula.terms:
        if len(term.levels) > MOST_LEVELS:
            return f"{term.name} has {len(term.levels)} levels, and a term may have {MOST_LEVELS}."
        for code, level in enumerate(term.levels):
            if len(set(correct[term.codes == code])) < 2:
                return f"The answers with {term.name}={level} are all right or all wrong, so its odds are infinite."

    for intercept in formula.intercepts:
        if intercept.size < FEWEST_GROUPS:
            return f"It needs at least {FEWEST_GROUPS} {intercept.group}s, and has {intercept.size}."
        if intercept.size == len(correct):
            return f"It needs {intercept.group}s with more than one answer."

    if formula.crossed_size > MOST_CROSSED:
        return (
            "With so many articles and participants it would take hours. Choose fewer terms or simpler random "
            "effects, or fit it with the replication package's R script."
        )
    if len(set(correct)) < 2:
        return "The answers are all right or all wrong."

    columns = _columns(formula)
    rank = np.linalg.matrix_rank(np.column_stack([np.ones(len(correct)), *columns.values()]))
    if rank <= len(columns) or (formula.degrees_of_freedom is not None and formula.degrees_of_freedom < 1):
        return "Some terms cannot be told apart among these participants. Choose fewer, or wait for more."
    return None


def _columns(formula: Formula) -> dict[str, np.ndarray]:
    """A column of 0 and 1 for each level but the baseline."""
    return {
        f"{term.name}={level}": (term.codes == code).astype(float)
        for term in formula.terms
        for code, level in enumerate(term.levels[1:], 1)
    }


def _fit(formula: Formula) -> dict[str, Any]:
    try:
        import glmm
    except ModuleNotFoundError:
        return no_model("The glmm library has no build for this processor. The replication package refits it in R.")

    # Plain names, since a level's own name could be read as part of the formula.
    columns = _columns(formula)
    fixed = {f"x{number}": column for number, column in enumerate(columns.values())}
    # glmm is quick for the first set of effects, and slow for the rest.
    largest_first = sorted(formula.random_effects, key=lambda effect: -effect.size)
    random = {f"g{number}": effect for number, effect in enumerate(largest_first)}
    groups = {name: effect.codes.astype(str) for name, effect in random.items()}
    written = "y ~ " + " + ".join([*(fixed or ["1"]), *(f"(1 | {name})" for name in random)])
    with warnings.catch_warnings(action="ignore"):
        fit = glmm.fit({"y": formula.correct.astype(float)} | fixed | groups, written, "binomial")
    if not fit.converged or not np.all(np.asarray(fit.se) < LARGEST_SE):
        return no_model("The fit did not converge. There are too few answers for this many terms.")

    sd = {random[name].name: math.sqrt(variance) for (name, _), variance in zip(fit.re_groups, fit.tau2, strict=True)}
    coefficients = zip(["(Intercept)", *columns], fit.beta, fit.se, strict=True)
    return {
        "terms": [_coefficient(*each, formula.degrees_of_freedom or math.inf) for each in coefficients],
        "random": [{"group": effect.group, "sd": sd[effect.name]} for effect in formula.intercepts],
        # A slope is the difference between two levels' departures, and so has twice their variance.
        "slopes": [
            {"group": effect.group, "term": effect.term, "sd": math.sqrt(2) * sd[effect.name]}
            for effect in formula.slopes
        ],
        "problem": None,
        "notes": [_no_variance(effect) for effect in formula.random_effects if sd[effect.name] < SMALLEST_SD],
    }


def _no_variance(effect: RandomEffect) -> str:
    subject = f" in the effect of {effect.term}" if effect.term else ""
    return f"The variance between {effect.group}s{subject} is estimated as zero."


def _coefficient(name: str, estimate: float, se: float, freedom: float) -> dict[str, Any]:
    half = float(stdtrit(freedom, (1 + LEVEL) / 2)) * se
    return {
        "term": name,
        "estimate": float(estimate),
        "se": float(se),
        "p": float(2 * stdtr(freedom, -abs(estimate / se))),
        "odds_ratio": math.exp(estimate),
        "odds_ratio_interval": (math.exp(estimate - half), math.exp(estimate + half)),
    }
