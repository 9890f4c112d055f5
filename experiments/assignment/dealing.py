"""Which condition and which articles a new participant gets.

An article's load is its judgments by finishers plus the places held by people who are still there.
Each person gets the least loaded articles that make a valid set: the right number of each class,
generators in even measure, and no story twice. That is an assignment problem of trials to stories,
solved exactly, with ties broken at random so that no two people get the same list.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

# Costs, each far larger than the sum of all those below it.
WRONG_CLASS, WRONG_GENERATOR, SURPLUS, TIGHT_STORY, LOAD, STORY_NEED = 1e13, 1e11, 1e9, 1e7, 1e3, 2.0


Stratum = tuple[bool, str]
"""A class, true for machine, and a generator."""


class Candidate(NamedTuple):
    id: int
    machine: bool
    generator: str
    story: str
    finished: int = 0
    held: int = 0

    def need(self, judgments: int) -> int:
        return max(0, judgments - self.finished - self.held)


@dataclass(frozen=True)
class Quota:
    """What a study asks of each condition."""

    trials: int
    judgments: int
    deck: Mapping[int, int]
    """How many people should get each number of machine articles."""
    strata: Mapping[Stratum, int]
    """The study's number of articles by class and generator."""

    @property
    def people(self) -> int:
        return sum(self.deck.values())


def choose_condition(people: Mapping[int, int], chance: random.Random) -> int:
    """One of the conditions with the fewest people."""
    fewest = min(people.values())
    return chance.choice(sorted(condition for condition, count in people.items() if count == fewest))


def make_deck(trials: int, share: float, people: int, vary: range | None = None) -> dict[int, int]:
    """Numbers of machine articles for `people` participants, adding up to the share exactly.

    With `vary` they follow the binomial distribution within that range. Each trial is then as good
    as an independent draw, and counting the feedback so far says nothing about the next one.
    """
    allowed = vary or range(math.floor(trials * share), math.ceil(trials * share) + 1)
    chances = [math.comb(trials, k) * share**k * (1 - share) ** (trials - k) for k in range(trials + 1)]
    quantiles = np.searchsorted(np.cumsum(chances), (np.arange(people) + 0.5) / people)
    counts = np.clip(quantiles, allowed[0], allowed[-1])
    while excess := int(counts.sum()) - round(people * trials * share):
        movable = np.flatnonzero(counts > allowed[0] if excess > 0 else counts < allowed[-1])
        nearest = movable[np.argsort(np.abs(counts[movable] - trials * share), kind="stable")]
        counts[nearest[: abs(excess)]] -= np.sign(excess)
    return dict(Counter(counts.tolist()))


def assign(
    quota: Quota, candidates: Sequence[Candidate], dealt: Mapping[int, int], chance: random.Random
) -> list[Candidate]:
    """A participant's articles, in a fresh random order.

    `dealt` counts the condition's finishers and present people by their number of machine articles.
    """
    cards = Counter(quota.deck) - Counter(dealt) or Counter(quota.deck)
    machine = chance.choices(sorted(cards), [cards[count] for count in sorted(cards)])[0]
    to_come = max(1, quota.people - sum(dealt.values()))
    best = _best_by_story(candidates, quota.judgments, to_come, chance)
    stories = sorted({candidate.story for candidate in candidates})
    slots, spare = _slots(quota.strata, {False: quota.trials - machine, True: machine})

    options = {stratum: _options(stratum, stories, best) for stratum in quota.strata}
    costs = {stratum: [cost for cost, _ in row] for stratum, row in options.items()}
    unused = _cost_of_going_unused(slots, candidates, quota, to_come)
    # A generator's optional slot may take a spare column, which stands for going unused.
    matrix = [
        costs[stratum] + [unused[stratum] if optional and side == stratum[0] else WRONG_CLASS for side in spare]
        for stratum, optional in slots
    ]
    chosen = [
        options[slots[row][0]][column][1]
        for row, column in zip(*scipy.optimize.linear_sum_assignment(matrix), strict=True)
        if column < len(stories)
    ]
    articles = [candidate for candidate in chosen if candidate]
    if len(articles) != quota.trials:
        raise ValueError(f"These articles hold no set of {quota.trials} stories with {machine} by machines.")
    chance.shuffle(articles)
    return articles


Best = dict[tuple[bool, str | None], dict[str, tuple[float, Candidate]]]
"""The cheapest article of each story, by class and generator. The generator None means any."""


def _best_by_story(candidates: Sequence[Candidate], judgments: int, to_come: int, chance: random.Random) -> Best:
    need: Counter[str] = Counter()
    for candidate in candidates:
        need[candidate.story] += candidate.need(judgments)
    best: Best = defaultdict(dict)
    for candidate in candidates:
        load, story_need = candidate.finished + candidate.held, need[candidate.story]
        cost = LOAD * load + chance.random()
        if load >= judgments:
            # All its places are taken. It is needed only if a holder leaves, so finishers count for more.
            cost += SURPLUS + LOAD * 10 * min(candidate.finished, judgments)
        else:
            # A person sees a story once, so one that needs everybody still to come cannot wait.
            cost -= TIGHT_STORY * (story_need >= to_come) + STORY_NEED * story_need / judgments
        for generator in (candidate.generator, None):
            known = best[candidate.machine, generator]
            if candidate.story not in known or cost < known[candidate.story][0]:
                known[candidate.story] = cost, candidate
    return best


def _options(stratum: Stratum, stories: Sequence[str], best: Best) -> list[tuple[float, Candidate | None]]:
    """What a slot of this class and generator would take from each story, and at what cost."""
    own, any_generator = best[stratum], best[stratum[0], None]
    return [
        own[story]
        if story in own
        else (any_generator[story][0] + WRONG_GENERATOR, any_generator[story][1])
        if story in any_generator
        else (WRONG_CLASS, None)
        for story in stories
    ]


def _slots(strata: Mapping[Stratum, int], wanted: Mapping[bool, int]) -> tuple[list[tuple[Stratum, bool]], list[bool]]:
    """Each generator's share of the trials, rounded down, plus an optional slot; and the class of each surplus one."""
    slots, spare = [], []
    for side, count in wanted.items():
        sizes = {stratum: size for stratum, size in sorted(strata.items()) if stratum[0] == side}
        own = []
        for stratum, size in sizes.items():
            whole, part = divmod(count * size, sum(sizes.values()))
            own += [(stratum, False)] * whole + [(stratum, True)] * bool(part)
        slots += own
        spare += [side] * (len(own) - count)
    return slots, spare


def _cost_of_going_unused(
    slots: Sequence[tuple[Stratum, bool]], candidates: Sequence[Candidate], quota: Quota, to_come: int
) -> dict[Stratum, float]:
    """A generator that needs its optional slot from everybody still to come, or from nobody, cannot wait either."""
    extra: Counter[Stratum] = Counter()
    for candidate in candidates:
        extra[candidate.machine, candidate.generator] += candidate.need(quota.judgments)
    for stratum, optional in slots:
        extra[stratum] -= to_come * (not optional)
    tight = TIGHT_STORY * (len(quota.deck) == 1)
    return {each: -WRONG_CLASS + tight * ((extra[each] >= to_come) - (extra[each] <= 0)) for each in quota.strata}
