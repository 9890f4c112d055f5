"""Standard errors that respect both clusterings: by participant and by story.

Every statistic is linearised into one influence value per verdict. With V(c) the sum of squared
cluster totals of those values, times G / (G - 1) for G clusters, the variance is

    V(story) + V(participant) - V(verdict)      (Cameron, Gelbach and Miller, 2011)

and never less than either of the first two. Quantiles are Student's, with the smaller G minus 1.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtr, stdtrit

LEVEL = 0.95
NOBODY = -1
"""The participant of a detector's verdict."""

Interval = tuple[float, float] | None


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
    def spread(self) -> tuple[float, int]:
        """The variance and its degrees of freedom."""
        by_story, stories = _clustered(self.influence, self.story)
        own = self.person != NOBODY
        by_person, people = _clustered(self.influence[own], self.person[own])
        if people < 2:
            return by_story, stories - 1
        by_verdict = float(np.sum(self.influence[own] ** 2))
        return max(by_story + by_person - by_verdict, by_story, by_person), min(stories, people) - 1

    @property
    def quantile(self) -> float:
        return float(stdtrit(self.spread[1], (1 + LEVEL) / 2))

    @cached_property
    def effective_count(self) -> float:
        """How many independent verdicts would give a rate this variance."""
        variance, freedom = self.spread
        if variance < 1e-20 or not 0 < self.value < 1:
            return freedom + 1
        return min(len(self.influence), self.value * (1 - self.value) / variance)

    def rate_interval(self) -> Interval:
        """Wilson's interval at the effective count, which stays within 0 and 1 and has width at both."""
        if self.spread[1] < 1:
            return None
        pull = self.quantile**2 / self.effective_count
        centre = (self.value + pull / 2) / (1 + pull)
        half = math.sqrt(max(0, pull * self.value * (1 - self.value)) + pull**2 / 4) / (1 + pull)
        return max(0, centre - half), min(1, centre + half)

    def p_against_chance(self) -> float | None:
        """The score test that belongs to Wilson's interval, so the two always agree."""
        return self._two_sided(2 * (self.value - 0.5) * math.sqrt(self.effective_count))

    def interval(self) -> Interval:
        if self.spread[1] < 1 or self.spread[0] < 1e-20:
            return None
        half = self.quantile * math.sqrt(self.spread[0])
        return self.value - half, self.value + half

    def p_against_zero(self) -> float | None:
        return self._two_sided(self.value / math.sqrt(self.spread[0])) if self.interval() else None

    def _two_sided(self, t: float) -> float | None:
        return float(2 * stdtr(self.spread[1], -abs(t))) if self.spread[1] >= 1 else None


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    adjusted: list[float | None] = [None] * len(p_values)
    known = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    highest = 0.0
    for rank, (p, index) in enumerate(known):
        adjusted[index] = highest = max(highest, min(1.0, p * (len(known) - rank)))
    return adjusted


def _clustered(influence: np.ndarray, clusters: np.ndarray) -> tuple[float, int]:
    count = int(np.count_nonzero(np.bincount(clusters)))
    totals = np.bincount(clusters, influence)
    return (float(totals @ totals) * count / (count - 1) if count > 1 else 0.0), count
