"""Which answers, terms and random effects a mixed model has. The fit and the R script both follow it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np


class Withheld(Enum):
    MASKED = "masked"
    """The participant answered, and anonymising hid the answer."""


@dataclass(frozen=True)
class Term:
    name: str
    levels: list[Any]
    """The baseline comes first."""
    codes: np.ndarray
    """Each answer's place in `levels`."""


@dataclass(frozen=True)
class RandomEffect:
    """A group's intercepts, or with a term its slopes.

    A slope is written (1 | group:term): each level of the term departs from the group's intercept, with one
    variance for all levels. So it does not depend on the baseline, and adds one parameter however many levels
    there are.
    """

    group: str
    term: str
    """Empty for the intercepts."""
    codes: np.ndarray

    @property
    def name(self) -> str:
        return f"{self.group}:{self.term}" if self.term else self.group

    @cached_property
    def size(self) -> int:
        return len(np.unique(self.codes))


@dataclass(frozen=True)
class Formula:
    correct: np.ndarray
    terms: list[Term]
    intercepts: list[RandomEffect]
    slopes: list[RandomEffect]
    degrees_of_freedom: int | None
    """Of Student's t. None means the normal distribution."""
    notes: list[str]

    def written(self, quote: Callable[[str], str] = str) -> str:
        """In lme4's notation, with each term's name passed through `quote`."""
        fixed = [quote(term.name) for term in self.terms] or ["1"]
        intercepts = [f"(1 | {intercept.group})" for intercept in self.intercepts]
        slopes = [f"(1 | {slope.group}:{quote(slope.term)})" for slope in self.slopes]
        return "correct ~ " + " + ".join([*fixed, *intercepts, *slopes])

    @property
    def random_effects(self) -> list[RandomEffect]:
        return [*self.intercepts, *self.slopes]

    @property
    def crossed_size(self) -> int:
        """The random effects outside the largest set of them. A fit costs about the cube of this."""
        sizes = [effect.size for effect in self.random_effects]
        return sum(sizes) - max(sizes)


def choose_formula(
    correct: np.ndarray,
    factors: Mapping[str, Sequence[Any]],
    groups: Mapping[str, np.ndarray],
    baselines: Mapping[str, Sequence[str]],
    *,
    slopes: bool = True,
) -> Formula:
    """`factors` holds each answer's level, None or MASKED. The baseline is the lowest, unless `baselines` has it."""
    usable, kept, notes = _usable_factors(factors, len(correct))
    terms = [_term(name, values[kept], baselines.get(name, ())) for name, values in usable.items()]
    intercepts = [RandomEffect(name, "", numbered(members[kept])) for name, members in groups.items()]
    if not slopes:
        return Formula(correct[kept], terms, intercepts, [], None, notes)

    varying, freedom = [], []
    for intercept in intercepts:
        coefficients_between = 1
        for term in terms:
            slope = RandomEffect(intercept.group, term.name, intercept.codes * len(term.levels) + term.codes)
            if slope.size == intercept.size:
                coefficients_between += len(term.levels) - 1
            elif slope.size < len(slope.codes):
                varying.append(slope)
            else:
                notes.append(f"{term.name} has no slope by {slope.group}: none has two answers at one of its levels.")
        freedom.append(intercept.size - coefficients_between)
    return Formula(correct[kept], terms, intercepts, varying, min(freedom), notes)


def _usable_factors(
    factors: Mapping[str, Sequence[Any]], answers: int
) -> tuple[dict[str, np.ndarray], np.ndarray, list[str]]:
    """The factors with two levels or more, the answers that have a level of each, and what was left out."""
    usable, notes = {}, []
    for name, given in factors.items():
        values = np.array(given, dtype=object)
        if len(_levels(values)) > 1:
            usable[name] = values
        elif Withheld.MASKED in given:
            notes.append(f"{name} is left out: masking rare background answers leaves it fewer than two levels.")
        else:
            notes.append(f"{name} is left out: it has fewer than two levels.")

    unanswered, masked = _without_level(usable, answers)
    for name, values in list(usable.items()):
        if len(_levels(values[~unanswered & ~masked])) < 2:
            cause = "masked or missing" if masked.any() else "missing"
            notes.append(f"{name} is left out: it has fewer than two levels where no other term is {cause}.")
            del usable[name]
            unanswered, masked = _without_level(usable, answers)

    if masked.any():
        notes.append(
            f"{np.count_nonzero(masked):,} answers are left out because masking hides a term's value for them."
        )
    if unanswered.any():
        notes.append(f"{np.count_nonzero(unanswered):,} answers are left out because a term has no value for them.")
    return usable, ~unanswered & ~masked, notes


def _without_level(factors: Mapping[str, np.ndarray], answers: int) -> tuple[np.ndarray, np.ndarray]:
    """The answers that lack a value, and those that only masking rules out."""
    unanswered, masked = np.zeros(answers, dtype=bool), np.zeros(answers, dtype=bool)
    for values in factors.values():
        unanswered |= np.equal(values, np.array(None))
        masked |= np.equal(values, np.array(Withheld.MASKED))
    return unanswered, masked & ~unanswered


def _levels(values: np.ndarray) -> list[Any]:
    return sorted(set(values) - {None, Withheld.MASKED}, key=lambda level: (isinstance(level, str), level))


def _term(name: str, values: np.ndarray, first: Sequence[str]) -> Term:
    present = _levels(values)
    levels = list(dict.fromkeys([*(level for level in first if level in present), *present]))
    code_of = {level: code for code, level in enumerate(levels)}
    return Term(name, levels, np.array([code_of[value] for value in values], dtype=int))


def numbered(members: np.ndarray) -> np.ndarray:
    """Each one's place among the distinct values, sorted."""
    return np.unique(members, return_inverse=True)[1]
