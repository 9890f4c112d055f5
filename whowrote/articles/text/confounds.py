"""Attributes that go with the class, so that a judge could be telling genres or writers apart and not authors.

Each attribute is compared in up to three ways. A comparison becomes a warning when its effect reaches the stated
minimum and its p-value survives Holm's correction for all the comparisons made.

- Order, for numbers and dates: the Mann-Whitney test. The effect is the AUROC.
- Values: Pearson's chi-square against shuffled classes, which stays valid however rare the values are. The effect
  is the total variation distance between the classes, less what shuffling gives.
- Whether it is given at all: Fisher's exact test. The effect is the gap between the two shares.

A story counts once in each class, since its versions inherit their values and are no further evidence.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Literal

import numpy as np
import scipy

from whowrote.articles.text.recipe import Text
from whowrote.significance import holm

ALPHA = 0.05
MIN_AUROC = 0.7
MIN_DISTANCE = 0.15
MIN_GIVEN_GAP = 0.25
MIN_ORDERED_SHARE = 0.9
"""A column of numbers may have a few cells such as “unknown”."""
SHUFFLES = 9999
SHUFFLES_FOR_A_MEAN = 50
TESTED_VALUES = 50
"""Rarer values are tested as one."""
SHOWN_VALUES = 4
SHOWN_CHARACTERS = 40

NUMBER = re.compile(r"[+-]?\d{1,18}(?:[.,]\d+)?")
DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ].*)?")


@dataclass
class Contrast:
    """The classes' shares of one value, or their medians as they are written."""

    name: str
    human: float | str
    machine: float | str

    def __str__(self) -> str:
        return "{}: human {}, machine {}".format(*self.cells())

    def cells(self) -> tuple[str, str, str]:
        human, machine = (side if isinstance(side, str) else f"{side:.0%}" for side in (self.human, self.machine))
        name = " ".join(self.name.split())
        return name if len(name) <= SHOWN_CHARACTERS else name[:SHOWN_CHARACTERS] + "…", human, machine


@dataclass
class Confound:
    attribute: str
    compared: Literal["order", "values", "given"]
    effect: float
    p: float
    contrasts: list[Contrast]

    def __str__(self) -> str:
        return f"{self.attribute} is confounded with the class ({'; '.join(map(str, self.contrasts))})"

    @property
    def is_large(self) -> bool:
        return self.effect >= {"order": MIN_AUROC, "values": MIN_DISTANCE, "given": MIN_GIVEN_GAP}[self.compared]


def find_confounds(texts: Sequence[Text]) -> list[Confound]:
    """At most one for each attribute."""
    human = [text for text in texts if not text.is_machine]
    machine = [text for text in texts if text.is_machine]
    if not human or not machine:
        return []

    compared: list[Confound] = []
    for name in sorted({name for text in texts for name in text.attributes}):
        compared += _comparisons(name, _values(human, name), _values(machine, name))

    found: dict[str, Confound] = {}
    for confound, adjusted in zip(compared, holm([confound.p for confound in compared]), strict=True):
        if adjusted is not None and adjusted <= ALPHA and confound.is_large:
            found.setdefault(confound.attribute, confound)
    return list(found.values())


def _values(texts: Sequence[Text], name: str) -> list[str]:
    return [value for _, value in sorted({(text.story or text.key, text.attributes.get(name, "")) for text in texts})]


def _comparisons(name: str, human: list[str], machine: list[str]) -> Iterator[Confound]:
    """The one that says most comes first."""
    human_given, machine_given = ([value for value in side if value] for side in (human, machine))
    if human_given and machine_given and len({*human_given, *machine_given}) > 1:
        if ordered := _compare_order(name, human_given, machine_given):
            yield ordered
        yield _compare_values(name, Counter(human_given), Counter(machine_given))
    if 0 < len(human_given) + len(machine_given) < len(human) + len(machine):
        yield _compare_given(name, human, machine)


def _compare_order(name: str, human: list[str], machine: list[str]) -> Confound | None:
    """None unless the values are numbers or dates, and more than two, which would be mere codes."""
    places = {value: place for value in {*human, *machine} if (place := _place(value)) is not None}
    sides = [[(places[value], value) for value in side if value in places] for side in (human, machine)]
    if len(places) <= 2 or not all(sides) or sum(map(len, sides)) < MIN_ORDERED_SHARE * (len(human) + len(machine)):
        return None

    human_places, machine_places = ([place for place, _ in side] for side in sides)
    if len({*human_places, *machine_places}) == 1:
        return None
    test = scipy.stats.mannwhitneyu(human_places, machine_places)
    auroc = float(test.statistic) / (len(human_places) * len(machine_places))
    medians = Contrast("median", median_low(sides[0])[1], median_low(sides[1])[1])
    return Confound(name, "order", max(auroc, 1 - auroc), float(test.pvalue), [medians])


def _place(value: str) -> float | None:
    if NUMBER.fullmatch(value):
        return float(value.replace(",", "."))
    if date := DATE.fullmatch(value):
        return float("".join(date.groups()))
    return None


def _compare_values(name: str, human: Counter[str], machine: Counter[str]) -> Confound:
    both = human + machine
    values = sorted(both, key=lambda value: (-both[value], value))
    totals = np.array([both[value] for value in values])
    of_machines = np.array([machine[value] for value in values])
    chance = np.random.default_rng(0)

    shuffled = chance.multivariate_hypergeometric(totals, machine.total(), SHUFFLES_FOR_A_MEAN)
    effect = _distance(of_machines, totals) - _distance(shuffled, totals).mean()

    # Each start begins a sum, so the last one takes in all the rarer values.
    starts = np.arange(min(len(values), TESTED_VALUES + 1))
    p = _shuffled_p(np.add.reduceat(of_machines, starts), np.add.reduceat(totals, starts), chance)

    humans, machines = human.total(), machine.total()
    shares = {value: (human[value] / humans, machine[value] / machines) for value in values}
    widest = sorted(values, key=lambda value: -abs(shares[value][0] - shares[value][1]))[:SHOWN_VALUES]
    return Confound(name, "values", float(effect), p, [Contrast(value, *shares[value]) for value in widest])


def _distance(of_machines: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Half the sum of the gaps between the classes' shares, for each row of counts."""
    machine, human = (side / side.sum(axis=-1, keepdims=True) for side in (of_machines, totals - of_machines))
    return np.abs(machine - human).sum(axis=-1) / 2


def _shuffled_p(of_machines: np.ndarray, totals: np.ndarray, chance: np.random.Generator) -> float:
    shuffled = chance.multivariate_hypergeometric(totals, of_machines.sum(), SHUFFLES)
    # With the margins fixed, chi-square rises with this sum.
    observed, by_chance = ((counts**2 / totals).sum(axis=-1) for counts in (of_machines, shuffled))
    as_extreme = np.count_nonzero(by_chance >= observed * (1 - 1e-12))
    return (int(as_extreme) + 1) / (SHUFFLES + 1)


def _compare_given(name: str, human: list[str], machine: list[str]) -> Confound:
    table = [[len(side) - side.count(""), side.count("")] for side in (human, machine)]
    of_humans, of_machines = (given / (given + missing) for given, missing in table)
    p = float(scipy.stats.fisher_exact(table).pvalue)
    return Confound(name, "given", abs(of_humans - of_machines), p, [Contrast("has a value", of_humans, of_machines)])
