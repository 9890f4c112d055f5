"""How well a judge does: the rates of the side-by-side table."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from results.statistics.estimates import Measure
from results.statistics.verdicts import Verdicts


@dataclass(frozen=True)
class ClassRates:
    precision: Measure
    recall: Measure
    f1: Measure


@dataclass(frozen=True)
class Performance:
    n: int
    balanced_accuracy: Measure
    accuracy: Measure
    undecided: float | None
    accuracy_decided: Measure
    auroc: Measure
    human: ClassRates
    machine: ClassRates
    p_against_chance: float | None
    d_prime: Measure
    criterion: Measure


def performance_of(verdicts: Verdicts, share: float) -> Performance:
    """With the classes weighted so that `share` of the articles are by machines."""
    balanced = verdicts.balanced_accuracy()
    d_prime, criterion = _sensitivity_and_bias(verdicts)
    return Performance(
        n=len(verdicts),
        balanced_accuracy=Measure.rate(balanced),
        accuracy=Measure.rate(verdicts.weighted_mean(verdicts.correct, share)),
        undecided=verdicts.undecided_share(share),
        accuracy_decided=Measure.rate(verdicts.accuracy_among_decided(share)),
        auroc=Measure.rate(verdicts.rated.auroc()),
        human=_class_rates(verdicts, 1 - share, of_machine=False),
        machine=_class_rates(verdicts, share, of_machine=True),
        p_against_chance=balanced.p_against_chance() if balanced else None,
        d_prime=d_prime,
        criterion=criterion,
    )


def _class_rates(verdicts: Verdicts, weight: float, *, of_machine: bool) -> ClassRates:
    def named(human: float, machine: float) -> tuple[float, float]:
        """From the two recalls: the weight that was rightly given this class's name, and all that was given it."""
        recall, other_recall = (machine, human) if of_machine else (human, machine)
        rightly = weight * recall
        return rightly, rightly + (1 - weight) * (1 - other_recall)

    def precision(human: float, machine: float) -> float:
        rightly, in_all = named(human, machine)
        return rightly / in_all

    def f1(human: float, machine: float) -> float:
        rightly, in_all = named(human, machine)
        return 2 * rightly / (weight + in_all)

    return ClassRates(
        precision=Measure.rate(verdicts.of_recalls(precision)),
        recall=Measure.rate(verdicts.recall(machine=of_machine)),
        f1=Measure.rate(verdicts.of_recalls(f1)),
    )


def _sensitivity_and_bias(verdicts: Verdicts) -> tuple[Measure, Measure]:
    """d′ and the criterion, with machine as the signal."""
    machines = int(np.count_nonzero(verdicts.is_machine))
    humans = len(verdicts) - machines
    d_prime = verdicts.of_recalls(lambda human, machine: _z(machine, machines) + _z(human, humans))
    criterion = verdicts.of_recalls(lambda human, machine: (_z(human, humans) - _z(machine, machines)) / 2)
    return Measure.symmetric(d_prime), Measure.symmetric(criterion)


def _z(recall: float, verdicts: int) -> float:
    """A rate of 0 or 1 is moved in by half a verdict, as is usual."""
    edge = 0.5 / verdicts
    return float(ndtri(np.clip(recall, edge, 1 - edge)))
