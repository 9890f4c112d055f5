"""The power of a design, from simulated studies that are analysed as real ones are."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from results.statistics.verdicts import Verdicts
from whowrote.errors import Refusal
from whowrote.options import option

ALPHA = 0.05
JUDGMENTS = (2, 3, 5, 7, 10, 15, 20, 30, 50)
MOST_ANSWERS = 20_000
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


def simulate(
    accuracies: list[float],
    articles: int,
    people: int,
    trials: int,
    given: Assumptions,
    chance: np.random.Generator,
) -> Iterator[list[Verdicts]]:
    """Study after study: the verdicts of each condition's `people` on the same articles, half of each class."""
    varying = given.effect_sd / math.sqrt(2) if len(accuracies) > 1 else 0
    levels = [
        intercept_for(accuracy, math.hypot(given.article_sd, given.participant_sd, varying)) for accuracy in accuracies
    ]
    person = np.repeat(np.arange(people), trials)
    half = articles // 2
    while True:
        ease = chance.normal(0, given.article_sd, 2 * half)
        arms = []
        for arm, level in enumerate(levels):
            rounds = np.tile(np.arange(half), (2, len(person) // half + 1, 1))
            dealt = chance.permuted(rounds, axis=2).reshape(2, -1)
            turn = np.arange(len(person))
            item = dealt[turn % 2, turn // 2] + half * (turn % 2)
            odds = (
                level
                + (ease + chance.normal(0, varying, 2 * half))[item]
                + chance.normal(0, given.participant_sd, people)[person]
            )
            right, machine = chance.random(len(item)) < expit(odds), item >= half
            arms.append(
                Verdicts(item, item, person + arm * people, machine, right == machine, np.full(len(item), np.nan))
            )
        yield arms


def power_of(articles: int, people: int, trials: int, conditions: int, given: Assumptions) -> float:
    """`people` per condition. With more than two conditions, the test is corrected for every pair of them."""
    accuracies = [50 + given.effect] if conditions == 1 else [given.accuracy, given.accuracy + given.effect]
    if accuracies[-1] >= 100:
        raise Refusal("The accuracy and the effect add up to 100% or more.")
    studies = simulate(
        [a / 100 for a in accuracies], articles, people, trials, given, np.random.default_rng(given.seed)
    )
    found = 0
    for _ in range(given.simulations):
        first, *second = filter(None, (arm.balanced_accuracy() for arm in next(studies)))
        p = (second[0] - first).p_against_zero() if second else first.p_against_chance()
        found += p is not None and p < ALPHA / max(1, math.comb(conditions, 2))
    return found / given.simulations


def plan_sizes(
    articles: int,
    people: int,
    trials: int,
    conditions: int,
    given: Assumptions,
    tick: Callable[[float], None],
) -> dict[str, Any]:
    """This design's power, and for several numbers of articles the fewest participants that reach the wanted power."""
    counts = sorted({articles, *(count for count in (48, 96, 192, 384, 768) if count >= trials)})
    sizes = []
    for done, count in enumerate(counts):
        row: dict[str, Any] = {}
        for judgments in (j for j in JUDGMENTS if j == JUDGMENTS[0] or j * count <= MOST_ANSWERS):
            tick(done / len(counts))
            each = max(2, math.ceil(count * judgments / trials))
            power = power_of(count, each, trials, conditions, given)
            row = {
                "articles": count,
                "judgments": judgments,
                "participants": each * conditions,
                "power": power,
            }
            if power >= given.power / 100:
                break
        sizes.append(row | {"enough": row["power"] >= given.power / 100})
    own = {
        "articles": articles,
        "participants": people * conditions,
        "power": power_of(articles, people, trials, conditions, given),
    }
    return {"design": own, "sizes": sizes}
