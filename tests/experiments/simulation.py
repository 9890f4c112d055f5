"""Arrivals and drop-out, played against the real assignment code with a clock of our own."""

import heapq
import random
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

from experiments.assignment.dealing import Candidate, assign
from experiments.assignment.places import QUIET_AFTER
from experiments.assignment.selection import Demand, select
from experiments.trials import TRIAL_TYPES
from whowrote.articles.text.recipe import Text

DROP_OUT, MINUTES, IDLE_MINUTES = 0.2, 12, 2
"""A tab that is left open gives signs of life until it has been idle for two minutes."""
PLACES, ARRIVAL_MINUTES, CAP = 120, 4, 150


@dataclass
class Person:
    articles: list
    machine: int
    holds_until: float
    finished: bool = False


def texts(stories, generators=("bot",), paired=True):
    return [
        Text(
            key=f"{story}-{source}",
            source=source,
            story=f"{story}" if paired else f"{story}-{source}",
            body=f"{story} {source}",
        )
        for story in range(stories)
        for source in ("human", *generators)
    ]


def demand(trial_type="single", machine_share=50, **more):
    kind = TRIAL_TYPES[trial_type]
    return Demand(kind, share=kind.fixed_share or Fraction(machine_share, 100), **more)


def candidates(selection, finished, held):
    # Every type reads an item's class and generator off its texts in this way.
    kind = TRIAL_TYPES["single"]
    return [
        Candidate(i, kind.is_machine(item), kind.generator(item), item[0].story, finished[i], held[i])
        for i, item in enumerate(selection.items)
    ]


def finishers_until_covered(seed, at_once, *, refill_minutes=5, rotate=False):
    """`at_once`: 120 arrive together, and the panel refills a place `refill_minutes` after it is abandoned.

    Otherwise one arrives every four minutes. When nobody is left and articles are short, one more is recruited.
    """
    chance = random.Random(seed)
    selection = select(texts(48, paired=False), demand(seed=seed))
    sides = [[c.id for c in candidates(selection, Counter(), Counter()) if c.machine == side] for side in (False, True)]
    people, finished = [], Counter()
    events = [(chance.random() if at_once else ARRIVAL_MINUTES * n, -1) for n in range(PLACES if at_once else 1000)]
    heapq.heapify(events)
    now = 0.0
    while min(finished[i] for i in range(96)) < 20:
        now, who = heapq.heappop(events) if events else (now + refill_minutes, -1)
        if who >= 0:
            people[who].finished = True
            finished.update(people[who].articles)
            continue
        present = [person for person in people if not person.finished and person.holds_until > now]
        counted = present + [person for person in people if person.finished]
        if rotate:
            articles = [i for side in sides for i in side[len(people) % 6 :: 6]]
        elif len(counted) < CAP:
            held = Counter(i for person in present for i in person.articles)
            dealt = Counter(person.machine for person in counted)
            articles = [c.id for c in assign(selection.quota, candidates(selection, finished, held), dealt, chance)]
        else:
            assert present, "the cap was reached with articles still short"
            continue
        duration = MINUTES * chance.lognormvariate(0, 0.3)
        if chance.random() < DROP_OUT:
            left = now + duration * chance.random()
            last_sign = left + IDLE_MINUTES * (chance.random() < 0.5)
            people.append(Person(articles, 8, last_sign + QUIET_AFTER.total_seconds() / 60))
            if at_once:
                heapq.heappush(events, (left + refill_minutes, -1))
        else:
            people.append(Person(articles, 8, now + duration))
            heapq.heappush(events, (now + duration, len(people) - 1))
    return sum(person.finished for person in people)
