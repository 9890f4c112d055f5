"""A judge's verdicts, and the rates of the side-by-side table."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtri

from results.statistics.estimates import Estimate

UNDECIDED = 0.5
"""A verdict that is half "machine" and half "human", and so half right."""

Formula = Callable[[float, float], float]
"""Of the recall on human articles and the recall on machine articles."""


def verdict_of(p_machine: np.ndarray) -> np.ndarray:
    """1 for machine and 0 for human. A tied vote, an abstention and any other exact 0.5 are undecided."""
    return np.select([p_machine > 0.5, p_machine < 0.5], [1.0, 0.0], UNDECIDED)


def credit(is_machine: np.ndarray, said_machine: np.ndarray) -> np.ndarray:
    """1 for a right verdict, 0 for a wrong one and a half for an undecided one."""
    said = said_machine.astype(float)
    return np.where(is_machine, said, 1 - said)


@dataclass(frozen=True)
class Verdicts:
    """Arrays with one entry per verdict."""

    item: np.ndarray
    story: np.ndarray
    person: np.ndarray
    is_machine: np.ndarray
    said_machine: np.ndarray
    """1, 0 or UNDECIDED."""
    score: np.ndarray
    """Higher means machine. NaN where there is none."""

    def __len__(self) -> int:
        return len(self.item)

    def where(self, chosen: np.ndarray) -> "Verdicts":
        return replace(self, **{field.name: getattr(self, field.name)[chosen] for field in fields(self)})

    @cached_property
    def correct(self) -> np.ndarray:
        return credit(self.is_machine, self.said_machine)

    @cached_property
    def undecided(self) -> np.ndarray:
        return self.said_machine == UNDECIDED

    @cached_property
    def has_both_classes(self) -> bool:
        return bool(self.is_machine.any() and not self.is_machine.all())

    @property
    def has_scores(self) -> bool:
        return self.has_both_classes and not np.isnan(self.score).any()

    @property
    def rated(self) -> "Verdicts":
        return self.where(~np.isnan(self.score))

    def mean(self, values: np.ndarray) -> Estimate:
        return Estimate(float(values.mean()), (values - values.mean()) / len(values), self.story, self.person)

    def recall(self, machine: bool) -> Estimate | None:
        own = self.where(self.is_machine == machine)
        return own.mean(own.correct) if len(own) else None

    def of_recalls(self, formula: Formula, values: np.ndarray | None = None) -> Estimate | None:
        """Any smooth function of the two recalls, or of the two classes' means of `values`, linearised."""
        values = self.correct if values is None else values
        if not self.has_both_classes:
            return None
        sides = [~self.is_machine, self.is_machine]
        human, machine = recalls = [float(values[side].mean()) for side in sides]
        step = 1e-7
        try:
            value = formula(human, machine)
            slopes = [
                (formula(human + step, machine) - value) / step,
                (formula(human, machine + step) - value) / step,
            ]
        except ZeroDivisionError:
            return None
        influence = sum(
            slope * side * (values - recall) / side.sum()
            for slope, side, recall in zip(slopes, sides, recalls, strict=True)
        )
        return Estimate(value, np.asarray(influence), self.story, self.person)

    def weighted_mean(self, values: np.ndarray, share: float) -> Estimate | None:
        """With the classes weighted so that `share` of the articles are by machines."""
        return self.of_recalls(lambda human, machine: (1 - share) * human + share * machine, values)

    def accuracy_among_decided(self, share: float) -> Estimate | None:
        """The ratio of two weighted means: the right verdicts over the decided ones."""
        decided = np.where(self.undecided, 0.0, 1.0)
        right, total = self.weighted_mean(decided * self.correct, share), self.weighted_mean(decided, share)
        if right is None or total is None or total.value == 0:
            return None
        ratio = right.value / total.value
        return Estimate(ratio, (right.influence - ratio * total.influence) / total.value, self.story, self.person)

    def class_mean(self, values: np.ndarray) -> Estimate | None:
        """The mean of the two classes' means."""
        return self.of_recalls(lambda human, machine: (human + machine) / 2, values)

    def balanced_accuracy(self) -> Estimate | None:
        return self.class_mean(self.correct)

    def auroc(self) -> Estimate | None:
        """With DeLong's placement values as the influence."""
        if not self.has_scores:
            return None
        human, machine = np.sort(self.score[~self.is_machine]), np.sort(self.score[self.is_machine])

        def share_below(others: np.ndarray) -> np.ndarray:
            return (
                (np.searchsorted(others, self.score) + np.searchsorted(others, self.score, "right")) / 2 / len(others)
            )

        placement = np.where(self.is_machine, share_below(human), 1 - share_below(machine))
        value = float(placement[self.is_machine].mean())
        influence = (placement - value) / np.where(self.is_machine, len(machine), len(human))
        return Estimate(value, influence, self.story, self.person)


def rate(name: str, estimate: Estimate | None) -> dict[str, Any]:
    return {name: estimate and estimate.value, f"{name}_interval": estimate and estimate.rate_interval()}


def contrast(estimate: Estimate | None) -> dict[str, Any] | None:
    if estimate is None:
        return None
    return {"difference": estimate.value, "interval": estimate.interval(), "p": estimate.p_against_zero()}


def describe(verdicts: Verdicts, share: float) -> dict[str, Any]:
    """A row of the table, with the classes weighted so that `share` of the articles are by machines."""
    balanced = verdicts.balanced_accuracy()
    return {
        "n": len(verdicts),
        **rate("balanced_accuracy", balanced),
        **rate("accuracy", verdicts.weighted_mean(verdicts.correct, share)),
        **indecision(verdicts, share),
        **rate("auroc", verdicts.rated.auroc()),
        "human": _one_class(verdicts, False, 1 - share),
        "machine": _one_class(verdicts, True, share),
        "p_against_chance": balanced and balanced.p_against_chance(),
        **_sensitivity(verdicts),
    }


def indecision(verdicts: Verdicts, share: float) -> dict[str, Any]:
    """The share of undecided verdicts, and the accuracy among the others."""
    undecided = verdicts.weighted_mean(verdicts.undecided, share)
    return {
        "undecided": undecided and undecided.value,
        **rate("accuracy_decided", verdicts.accuracy_among_decided(share)),
    }


def _one_class(verdicts: Verdicts, machine: bool, weight: float) -> dict[str, Any]:
    def named(*recalls: float) -> tuple[float, float]:
        """The weight that was rightly given this class's name, and all that was given it."""
        right = weight * recalls[machine]
        return right, right + (1 - weight) * (1 - recalls[not machine])

    return {
        **rate("precision", verdicts.of_recalls(lambda *recalls: named(*recalls)[0] / named(*recalls)[1])),
        **rate("recall", verdicts.recall(machine)),
        **rate("f1", verdicts.of_recalls(lambda *recalls: 2 * named(*recalls)[0] / (weight + named(*recalls)[1]))),
    }


def _sensitivity(verdicts: Verdicts) -> dict[str, Any]:
    """With machine as the signal. A rate of 0 or 1 is moved in by half a verdict, as is usual."""

    def z(recall: float, machine: bool) -> float:
        edge = 0.5 / np.count_nonzero(verdicts.is_machine == machine)
        return float(ndtri(np.clip(recall, edge, 1 - edge)))

    estimates = {
        "d_prime": verdicts.of_recalls(lambda human, machine: z(machine, True) + z(human, False)),
        "criterion": verdicts.of_recalls(lambda human, machine: (z(human, False) - z(machine, True)) / 2),
    }
    told: dict[str, Any] = {}
    for name, estimate in estimates.items():
        told |= {name: estimate and estimate.value, f"{name}_interval": estimate and estimate.interval()}
    return told
