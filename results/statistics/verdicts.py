"""A judge's verdicts, and the estimates that can be made from them."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from results.statistics.estimates import NOBODY, Estimate

STEP = 1e-7
"""For numerical derivatives."""
UNDECIDED = 0.5
"""A verdict that is half "machine" and half "human", and so half right."""

RecallFormula = Callable[[float, float], float]
"""Of the recall on human articles and the recall on machine articles."""


@dataclass(frozen=True)
class Verdicts:
    """Arrays with one entry per verdict."""

    item: np.ndarray
    story: np.ndarray
    person: np.ndarray
    is_machine: np.ndarray
    said_machine: np.ndarray
    """1, 0 or UNDECIDED."""
    correct: np.ndarray
    """1, 0 or UNDECIDED."""
    score: np.ndarray
    """Higher means machine. NaN where there is none."""

    @classmethod
    def of_scores(
        cls, item: np.ndarray, story: np.ndarray, is_machine: np.ndarray, p_machine: np.ndarray
    ) -> "Verdicts":
        """A tied vote, an abstention and any other exact 0.5 are undecided."""
        said_machine = np.select([p_machine > 0.5, p_machine < 0.5], [1.0, 0.0], UNDECIDED)
        return cls(
            item=item,
            story=story,
            person=np.full(len(item), NOBODY),
            is_machine=is_machine,
            said_machine=said_machine,
            correct=np.where(is_machine, said_machine, 1 - said_machine),
            score=p_machine,
        )

    def __len__(self) -> int:
        return len(self.item)

    def where(self, chosen: np.ndarray) -> "Verdicts":
        return replace(self, **{field.name: getattr(self, field.name)[chosen] for field in fields(self)})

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

    def recall(self, *, machine: bool) -> Estimate | None:
        of_class = self.where(self.is_machine == machine)
        return of_class.mean(of_class.correct) if len(of_class) else None

    def of_recalls(self, formula: RecallFormula, values: np.ndarray | None = None) -> Estimate | None:
        """Any smooth function of the two recalls, or of the two classes' means of `values`, linearised."""
        if not self.has_both_classes:
            return None
        if values is None:
            values = self.correct
        on_human, on_machine = values[~self.is_machine], values[self.is_machine]
        human, machine = float(on_human.mean()), float(on_machine.mean())

        try:
            value = formula(human, machine)
            human_slope = (formula(human + STEP, machine) - value) / STEP
            machine_slope = (formula(human, machine + STEP) - value) / STEP
        except ZeroDivisionError:
            return None

        influence = np.empty(len(self))
        influence[~self.is_machine] = human_slope * (on_human - human) / len(on_human)
        influence[self.is_machine] = machine_slope * (on_machine - machine) / len(on_machine)
        return Estimate(value, influence, self.story, self.person)

    def weighted_mean(self, values: np.ndarray, share: float) -> Estimate | None:
        """With the classes weighted so that `share` of the articles are by machines."""
        return self.of_recalls(lambda human, machine: (1 - share) * human + share * machine, values)

    def undecided_share(self, share: float) -> float | None:
        estimate = self.weighted_mean(self.undecided.astype(float), share)
        return estimate.value if estimate else None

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
            below = np.searchsorted(others, self.score)
            below_or_equal = np.searchsorted(others, self.score, "right")
            return (below + below_or_equal) / 2 / len(others)

        placement = np.where(self.is_machine, share_below(human), 1 - share_below(machine))
        value = float(placement[self.is_machine].mean())
        influence = (placement - value) / np.where(self.is_machine, len(machine), len(human))
        return Estimate(value, influence, self.story, self.person)
