"""Standard errors that respect both clusterings: by participant and by story.

Every statistic is linearised into one influence value per verdict. With V(c) the sum of squared
cluster totals of those values, times G / (G - 1) for G clusters, the variance is

    V(story) + V(participant) - V(verdict)      (Cameron, Gelbach and Miller, 2011)

and never less than either of the first two. Quantiles are Student's, with the smaller G minus 1.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

LEVEL = 0.95
NOBODY = -1
"""The participant of a detector's verdict."""

NO_VARIANCE = 1e-20

Interval = tuple[float, float] | None


class Spread(NamedTuple):
    variance: float
    degrees_of_freedom: int


@dataclass(frozen=True)
class Estimate:
    value: float
    influence: np.ndarray
    story: np.ndarray
    person: np.ndarray

    def __sub__(self, other: "Estimate") -> "Estimate":
        """A contrast. Verdicts on one story share a cluster, which pairs them."""
        return Estimate(
            self.value - other.value,
            np.concatenate([self.influence, -other.influence]),
            np.concatenate([self.story, other.story]),
            np.concatenate([self.person, other.person]),
        )

    @cached_property
    def spread(self) -> Spread:
        by_story = _clustered(self.influence, self.story)
        by_people = self.person != NOBODY
        by_person = _clustered(self.influence[by_people], self.person[by_people])
        if by_person.degrees_of_freedom < 1:
            return by_story

        by_verdict = float(np.sum(self.influence[by_people] ** 2))
        two_way = by_story.variance + by_person.variance - by_verdict
        return Spread(
            max(two_way, by_story.variance, by_person.variance),
            min(by_story.degrees_of_freedom, by_person.degrees_of_freedom),
        )

    @property
    def quantile(self) -> float:
        return float(stdtrit(self.spread.degrees_of_freedom, (1 + LEVEL) / 2))

    @cached_property
    def effective_count(self) -> float:
        """How many independent verdicts would give a rate this variance."""
        variance, freedom = self.spread
        if variance < NO_VARIANCE or not 0 < self.value < 1:
            return freedom + 1
        return min(len(self.influence), self.value * (1 - self.value) / variance)

    def rate_interval(self) -> Interval:
        """Wilson's interval at the effective count, which stays within 0 and 1 and has width at both."""
        if self.spread.degrees_of_freedom < 1:
            return None
        pull = self.quantile**2 / self.effective_count
        centre = (self.value + pull / 2) / (1 + pull)
        half = math.sqrt(max(0, pull * self.value * (1 - self.value)) + pull**2 / 4) / (1 + pull)
        return max(0, centre - half), min(1, centre + half)

    def p_against_chance(self) -> float | None:
        """The score test that belongs to Wilson's interval, so the two always agree."""
        return self._two_sided(2 * (self.value - 0.5) * math.sqrt(self.effective_count))

    def interval(self) -> Interval:
        if self.spread.degrees_of_freedom < 1 or self.spread.variance < NO_VARIANCE:
            return None
        half = self.quantile * math.sqrt(self.spread.variance)
        return self.value - half, self.value + half

    def p_against_zero(self) -> float | None:
        return self._two_sided(self.value / math.sqrt(self.spread.variance)) if self.interval() else None

    def _two_sided(self, t: float) -> float | None:
        if self.spread.degrees_of_freedom < 1:
            return None
        return float(2 * stdtr(self.spread.degrees_of_freedom, -abs(t)))


@dataclass(frozen=True)
class Measure:
    """A figure with its 95% interval. What cannot be estimated is None."""

    value: float | None = None
    interval: Interval = None

    @classmethod
    def rate(cls, estimate: Estimate | None) -> "Measure":
        """Of something that lies between 0 and 1."""
        return cls(estimate.value, estimate.rate_interval()) if estimate else cls()

    @classmethod
    def symmetric(cls, estimate: Estimate | None) -> "Measure":
        return cls(estimate.value, estimate.interval()) if estimate else cls()


@dataclass(frozen=True)
class Contrast:
    """A difference, tested against zero."""

    difference: float
    interval: Interval
    p: float | None

    @classmethod
    def of(cls, estimate: Estimate) -> "Contrast":
        return cls(estimate.value, estimate.interval(), estimate.p_against_zero())


def _clustered(influence: np.ndarray, clusters: np.ndarray) -> Spread:
    count = int(np.count_nonzero(np.bincount(clusters)))
    if count < 2:
        return Spread(0.0, count - 1)
    totals = np.bincount(clusters, influence)
    return Spread(float(totals @ totals) * count / (count - 1), count - 1)
