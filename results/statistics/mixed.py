"""The logistic mixed model of being right, by the Laplace approximation as in lme4's glmer."""

import math
import warnings
from dataclasses import dataclass, field

import numpy as np
from scipy.special import stdtr, stdtrit

from results.statistics.estimates import LEVEL, Measure
from results.statistics.formula import Formula, RandomEffect

FEWEST_GROUPS = 5
MOST_LEVELS = 30
LARGEST_SE = 10
SMALLEST_SD = 1e-4
MOST_CROSSED = 2500


@dataclass(frozen=True)
class Coefficient:
    term: str
    estimate: float
    se: float
    p: float
    odds_ratio: Measure


@dataclass(frozen=True)
class InterceptSpread:
    group: str
    sd: float


@dataclass(frozen=True)
class SlopeSpread:
    group: str
    term: str
    sd: float


@dataclass(frozen=True, kw_only=True)
class Fit:
    """Where the model cannot be estimated there are no terms, and `problem` says why."""

    terms: list[Coefficient] = field(default_factory=list)
    random: list[InterceptSpread] = field(default_factory=list)
    slopes: list[SlopeSpread] = field(default_factory=list)
    problem: str | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class FittedModel(Fit):
    formula: str
    n: int
    degrees_of_freedom: int | None


def fit_mixed_model(formula: Formula) -> FittedModel:
    problem = _obstacle(formula)
    fit = Fit(problem=problem) if problem else _fit(formula)
    return FittedModel(
        terms=fit.terms,
        random=fit.random,
        slopes=fit.slopes,
        problem=fit.problem,
        notes=formula.notes + fit.notes,
        formula=formula.written(),
        n=len(formula.correct),
        degrees_of_freedom=formula.degrees_of_freedom,
    )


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


def _fit(formula: Formula) -> Fit:
    try:
        import glmm
    except ModuleNotFoundError:
        return Fit(problem="The glmm library has no build for this processor. The replication package refits it in R.")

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
        return Fit(problem="The fit did not converge. There are too few answers for this many terms.")

    sd = {random[name].name: math.sqrt(variance) for (name, _), variance in zip(fit.re_groups, fit.tau2, strict=True)}
    coefficients = zip(["(Intercept)", *columns], fit.beta, fit.se, strict=True)
    return Fit(
        terms=[_coefficient(*each, formula.degrees_of_freedom or math.inf) for each in coefficients],
        random=[InterceptSpread(effect.group, sd[effect.name]) for effect in formula.intercepts],
        # A slope is the difference between two levels' departures, and so has twice their variance.
        slopes=[SlopeSpread(effect.group, effect.term, math.sqrt(2) * sd[effect.name]) for effect in formula.slopes],
        notes=[_no_variance(effect) for effect in formula.random_effects if sd[effect.name] < SMALLEST_SD],
    )


def _no_variance(effect: RandomEffect) -> str:
    subject = f" in the effect of {effect.term}" if effect.term else ""
    return f"The variance between {effect.group}s{subject} is estimated as zero."


def _coefficient(name: str, estimate: float, se: float, freedom: float) -> Coefficient:
    half = float(stdtrit(freedom, (1 + LEVEL) / 2)) * se
    return Coefficient(
        term=name,
        estimate=float(estimate),
        se=float(se),
        p=float(2 * stdtr(freedom, -abs(estimate / se))),
        odds_ratio=Measure(math.exp(estimate), (math.exp(estimate - half), math.exp(estimate + half))),
    )
