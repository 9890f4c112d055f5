"""The power of a design, from simulated studies that are analysed as real ones are."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from results.statistics.verdicts import Verdicts
from whowrote.errors import Refusal
from whowrote.options import option

ALPHA = 0.05
MOST_ANSWERS = 12_000
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(40)


@dataclass(frozen=True)
class Assumptions:
    effect: float = option(
        5,
        least=0,
        most=45,
        main=True,
        label="Effect, percentage points",
        help="With one condition, how far above chance people are. With more, the difference between two.",
    )
    accuracy: float = option(
        58, least=5, most=95, main=True, label="Accuracy, %", help="In the weaker of two conditions."
    )
    power: float = option(
        80, least=50, most=99, main=True, label="Wanted power, %", help="The chance of finding the effect."
    )
    article_sd: float = option(
        0.7, least=0, most=5, label="Article SD", help="In log-odds. The Danish answers give about 0.7."
    )
    participant_sd: float = option(0.3, least=0, most=5, label="Participant SD", help="In log-odds.")
    effect_sd: float = option(
        0.2,
        least=0,
        most=5,
        label="Effect SD",
        help="How much a condition's effect varies by article, in log-odds.",
    )
    simulations: int = option(400, least=50, most=10_000, help="Studies per design.")
    seed: int = option(0, least=0, help="Fixes the simulation.")


def intercept_for(accuracy: float, deviation: float) -> float:
    """The log-odds at which the mean over articles and people is `accuracy`."""
    return float(brentq(lambda level: expit(level + deviation * NODES) @ WEIGHTS / WEIGHTS.sum() - accuracy, -50, 50))


@dataclass(frozen=True)
class Size:
    articles: int
    people: int
    """Per condition."""
    trials: int
    conditions: int = 1
    share: float = 0.5


def simulate(
    accuracies: list[float], size: Size, given: Assumptions, chance: np.random.Generator
) -> Iterator[list[Verdicts]]:
    """Study after study: each condition's verdicts on the same articles, which are dealt out in rounds."""
    varying = given.effect_sd / math.sqrt(2) if len(accuracies) > 1 else 0
    levels = [intercept_for(each, math.hypot(given.article_sd, given.participant_sd, varying)) for each in accuracies]
    person = np.repeat(np.arange(size.people), size.trials)
    machine = np.diff(np.floor(np.arange(len(person) + 1) * size.share)) > 0
    by_machines = min(size.articles - 1, max(1, round(size.articles * size.share)))
    sides = [(machine, np.arange(by_machines)), (~machine, np.arange(by_machines, size.articles))]
    while True:
        ease = chance.normal(0, given.article_sd, size.articles)
        arms = []
        for arm, level in enumerate(levels):
            item = np.empty(len(person), int)
            for side, own in sides:
                item[side] = chance.permuted(np.tile(own, (side.sum() // len(own) + 1, 1)), axis=1).ravel()[
                    : side.sum()
                ]
            skill = chance.normal(0, given.participant_sd, size.people)
            odds = level + (ease + chance.normal(0, varying, size.articles))[item] + skill[person]
            said = (chance.random(len(item)) < expit(odds)) == machine
            arms.append(Verdicts(item, item, person + arm * size.people, machine, said, np.full(len(item), np.nan)))
        yield arms


def power_of(size: Size, given: Assumptions) -> float:
    """With more than two conditions, the test is corrected for every pair of them."""
    accuracies = [50 + given.effect] if size.conditions == 1 else [given.accuracy, given.accuracy + given.effect]
    if accuracies[-1] >= 100:
        raise Refusal("The accuracy and the effect add up to 100% or more.")
    studies = simulate([each / 100 for each in accuracies], size, given, np.random.default_rng(given.seed))
    found = 0
    for arms in islice(studies, given.simulations):
        if estimates := [estimate for arm in arms if (estimate := arm.balanced_accuracy())]:
            p = (estimates[1] - estimates[0]).p_against_zero() if estimates[1:] else estimates[0].p_against_chance()
            found += p is not None and p < ALPHA / max(1, math.comb(size.conditions, 2))
    return found / given.simulations


def plan_sizes(size: Size, given: Assumptions, tick: Callable[[float], None]) -> dict[str, Any]:
    """This design's power, and for several numbers of articles the fewest participants that reach the wanted power."""
    counts = sorted({size.articles, *(count for count in (48, 96, 192, 384) if count >= size.trials)})

    @cache
    def row(articles: int, judgments: int) -> dict[str, Any]:
        tick(counts.index(articles) / len(counts))
        people = max(2, math.ceil(articles * judgments / size.trials))
        power = power_of(replace(size, articles=articles, people=people), given)
        told = {"articles": articles, "judgments": judgments, "participants": people * size.conditions}
        return told | {"power": power, "enough": power >= given.power / 100}

    def smallest(articles: int) -> dict[str, Any]:
        judgments = range(1, max(2, MOST_ANSWERS // articles))
        return row(articles, 1 + bisect_left(judgments, True, key=lambda each: row(articles, each)["enough"]))

    own = {"articles": size.articles, "participants": size.people * size.conditions, "power": power_of(size, given)}
    return {"design": own, "sizes": list(map(smallest, counts))}
