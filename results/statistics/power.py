"""The power of a design, from simulated studies that are analysed as real ones are."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from results.statistics.estimates import Estimate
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


@dataclass(frozen=True)
class DesignPower:
    articles: int
    participants: int
    power: float


@dataclass(frozen=True)
class SizePower:
    articles: int
    judgments: int
    participants: int
    power: float
    enough: bool


@dataclass(frozen=True)
class PowerPlan:
    design: DesignPower
    sizes: list[SizePower]
    """For several numbers of articles, the fewest participants that reach the wanted power."""


def simulate(
    accuracies: list[float], size: Size, given: Assumptions, chance: np.random.Generator
) -> Iterator[list[Verdicts]]:
    """Study after study: each condition's verdicts on the same articles, which are dealt out in rounds."""
    varying = given.effect_sd / math.sqrt(2) if len(accuracies) > 1 else 0
    levels = [intercept_for(each, math.hypot(given.article_sd, given.participant_sd, varying)) for each in accuracies]
    person = np.repeat(np.arange(size.people), size.trials)
    machine = np.diff(np.floor(np.arange(len(person) + 1) * size.share)) > 0
    machine_trials = int(np.count_nonzero(machine))
    by_machines = min(size.articles - 1, max(1, round(size.articles * size.share)))
    machine_articles, human_articles = np.arange(by_machines), np.arange(by_machines, size.articles)

    while True:
        ease = chance.normal(0, given.article_sd, size.articles)
        arms = []
        for arm, level in enumerate(levels):
            item = np.empty(len(person), int)
            item[machine] = _dealt(machine_articles, machine_trials, chance)
            item[~machine] = _dealt(human_articles, len(person) - machine_trials, chance)

            skill = chance.normal(0, given.participant_sd, size.people)
            odds = level + (ease + chance.normal(0, varying, size.articles))[item] + skill[person]
            right = chance.random(len(item)) < expit(odds)
            verdicts = Verdicts(
                item=item,
                story=item,
                person=person + arm * size.people,
                is_machine=machine,
                said_machine=(right == machine).astype(float),
                correct=right.astype(float),
                score=np.full(len(item), np.nan),
            )
            arms.append(verdicts)
        yield arms


def power_of(size: Size, given: Assumptions) -> float:
    """With more than two conditions, the test is corrected for every pair of them."""
    accuracies = [50 + given.effect] if size.conditions == 1 else [given.accuracy, given.accuracy + given.effect]
    if max(accuracies) >= 100:
        raise Refusal("The accuracy and the effect add up to 100% or more.")

    studies = simulate([each / 100 for each in accuracies], size, given, np.random.default_rng(given.seed))
    threshold = ALPHA / max(1, math.comb(size.conditions, 2))
    p_values = (_p_value(arms) for arms in islice(studies, given.simulations))
    significant = [p for p in p_values if p is not None and p < threshold]
    return len(significant) / given.simulations


def plan_sizes(size: Size, given: Assumptions, tick: Callable[[float], None]) -> PowerPlan:
    counts = sorted({size.articles, *(count for count in (48, 96, 192, 384) if count >= size.trials)})

    @cache
    def power_with(articles: int, judgments: int) -> SizePower:
        tick(counts.index(articles) / len(counts))
        people = max(2, math.ceil(articles * judgments / size.trials))
        power = power_of(replace(size, articles=articles, people=people), given)
        return SizePower(articles, judgments, people * size.conditions, power, enough=power >= given.power / 100)

    def smallest(articles: int) -> SizePower:
        judgments = range(1, max(2, MOST_ANSWERS // articles))
        too_few = bisect_left(judgments, True, key=lambda each: power_with(articles, each).enough)
        return power_with(articles, too_few + 1)

    design = DesignPower(size.articles, size.people * size.conditions, power_of(size, given))
    return PowerPlan(design, [smallest(articles) for articles in counts])


def _dealt(articles: np.ndarray, trials: int, chance: np.random.Generator) -> np.ndarray:
    """Round after round of all the articles, each in a new order."""
    rounds = np.tile(articles, (trials // len(articles) + 1, 1))
    return chance.permuted(rounds, axis=1).ravel()[:trials]


def _p_value(arms: list[Verdicts]) -> float | None:
    """Of one condition against chance, or of the difference between two."""
    match [arm.balanced_accuracy() for arm in arms]:
        case [Estimate() as only]:
            return only.p_against_chance()
        case [Estimate() as first, Estimate() as second]:
            return (second - first).p_against_zero()
    return None
