"""Which of a pool's articles a study takes, and how many participants it then needs."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from experiments.assignment.dealing import Quota, make_deck
from whowrote.articles.text.recipe import Text
from whowrote.errors import Refusal


@dataclass(frozen=True)
class Wish:
    """The parts of a design that decide the selection."""

    trials: int = 16
    machine_share: int = 50
    judgments: int = 20
    count: int | None = None
    generators: Sequence[str] = ()
    pairs: bool = False
    practice: int = 0
    feedback: bool = False
    seed: int = 0

    @property
    def share(self) -> Fraction:
        """In a pair study, the share of trials with the machine text first."""
        return Fraction(50 if self.pairs else self.machine_share, 100)


class Unit(NamedTuple):
    """What a trial shows: one text, or two in this order."""

    text: Text
    second: Text | None = None

    @property
    def generator(self) -> str:
        return self.second.source if self.second and self.second.is_machine else self.text.source


@dataclass
class Selection:
    units: list[Unit]
    practice: list[Unit]
    quota: Quota

    def texts(self) -> list[Text]:
        return list({text.key: text for unit in self.units for text in unit if text}.values())


def select(texts: Sequence[Text], wish: Wish) -> Selection:
    chance = random.Random(wish.seed)
    if absent := set(wish.generators) - {text.source for text in texts if text.is_machine}:
        raise Refusal(f"The pool has no usable articles by “{min(absent)}”.")
    texts = [t for t in texts if not (t.is_machine and wish.generators) or t.source in wish.generators]
    # A body that stands in the pool twice is taken once, so that nobody meets it again.
    unique = {text.body: text for text in sorted(texts, key=lambda text: text.key)}
    texts = chance.sample(list(unique.values()), len(unique))
    practice = _practice(texts, wish)
    practised = {unit.text.story for unit in practice}
    test = [text for text in texts if text.split == "test" and text.story not in practised]
    units = _pairs(test, wish) if wish.pairs else _singles(test, wish)
    chance.shuffle(units)
    return Selection(units, practice, quota_for(units, wish))


def quota_for(units: Sequence[Unit], wish: Wish) -> Quota:
    """Refuses, with the arithmetic, a design that these articles cannot meet."""
    trials, share = wish.trials, wish.share
    stories = Counter(unit.text.story for unit in units)
    human, machine = (len({u.text.story for u in units if u.text.is_machine == side}) for side in (False, True))
    low, high = math.floor(trials * share), math.ceil(trials * share)
    if wish.feedback:
        spread = 2 * math.sqrt(trials * share * (1 - share))
        low, high = (
            max(0, math.floor(trials * share - spread)),
            min(trials, math.ceil(trials * share + spread)),
        )
    if len(stories) < trials or human < trials - low or machine < high:
        why = ", because feedback makes the counts vary" if wish.feedback else ""
        raise Refusal(
            f"Each participant needs {trials} different stories"
            + (
                f", and there are {len(stories)} with both a human and a machine version. "
                if wish.pairs
                else f": up to {trials - low} with a human article and {high} with a machine article{why}. "
                f"The selection has {len(stories)}: {human} with a human article and {machine} with a machine article. "
            )
            + "Lower the trials per person, or add articles to the test split."
        )
    # A pair is judged in both orders, and each order gets half of its judgments.
    judgments = math.ceil(wish.judgments / 2) if wish.pairs else wish.judgments
    machines = sum(unit.text.is_machine for unit in units)
    people = max(
        math.ceil(machines * judgments / (trials * share)),
        math.ceil((len(units) - machines) * judgments / (trials * (1 - share))),
        max(stories.values()) * judgments,
    )
    vary = range(max(0, trials - human), min(trials, machine) + 1) if wish.feedback else None
    strata = Counter((unit.text.is_machine, unit.generator) for unit in units)
    return Quota(trials, judgments, make_deck(trials, float(share), people, vary), strata)


def _singles(test: Sequence[Text], wish: Wish) -> list[Unit]:
    humans, machines = [t for t in test if not t.is_machine], [t for t in test if t.is_machine]
    count = wish.count or math.floor(min(len(humans) / (1 - wish.share), len(machines) / wish.share))
    machine = round(count * wish.share)
    if not count or machine > len(machines) or count - machine > len(humans):
        asked = f"{count} articles at {wish.machine_share}% are {count - machine} human and {machine} machine"
        raise Refusal(
            f"{asked if count else 'A study needs both classes'}, and the test split has {len(humans)} human and "
            f"{len(machines)} machine articles. Generate or import more{', or take fewer' if count else ''}."
        )
    chosen = list(islice(_evenly(machines, {text.story for text in humans}), machine))
    topics = {text.story for text in chosen}
    # Both classes should have the same topics, unless that leaves too few stories for one participant.
    alike = sorted(humans, key=lambda text: text.story not in topics)[: count - machine]
    if len(topics | {text.story for text in alike}) < wish.trials:
        alike = sorted(humans, key=lambda text: text.story in topics)[: count - machine]
    return [Unit(text) for text in alike + chosen]


def _pairs(texts: Sequence[Text], wish: Wish) -> list[Unit]:
    humans = {text.story: text for text in texts if not text.is_machine}
    machines = [text for text in texts if text.is_machine and text.story in humans]
    count = wish.count // 2 if wish.count else len({text.story for text in machines})
    if count > len(machines):
        raise Refusal(f"{wish.count} articles are {count} pairs, and the test split has {len(machines)}.")
    chosen = islice(_evenly(machines, set(humans)), count)
    return [unit for text in chosen for unit in (Unit(humans[text.story], text), Unit(text, humans[text.story]))]


def _evenly(machines: Sequence[Text], preferred: set[str]) -> Iterator[Text]:
    """The generators take turns, and each takes a story that has been taken least."""
    taken: Counter[str] = Counter()

    def turns(waiting: list[Text]) -> Iterator[Text]:
        while waiting:
            level, passed = min(taken[text.story] for text in waiting), []
            for text in waiting:
                if taken[text.story] > level:
                    passed.append(text)
                else:
                    taken[text.story] += 1
                    yield text
            waiting = passed

    by_generator = defaultdict(list)
    for text in sorted(machines, key=lambda text: text.story not in preferred):
        by_generator[text.source].append(text)
    return filter(None, chain.from_iterable(zip_longest(*map(turns, by_generator.values()))))


def _practice(texts: Sequence[Text], wish: Wish) -> list[Unit]:
    """Half of each class, from stories outside the test split where there are any."""
    in_test = {text.story for text in texts if text.split == "test"}
    versions: dict[str, dict[bool, Text]] = defaultdict(dict)
    for text in sorted(texts, key=lambda text: text.story in in_test):
        versions[text.story].setdefault(text.is_machine, text)
    units = []
    for number in range(wish.practice):
        side = bool(number % 2)
        needed = {False, True} if wish.pairs else {side}
        story = next((story for story, own in versions.items() if needed <= own.keys()), None)
        if story is None:
            raise Refusal(
                f"{wish.practice} practice trials need as many stories of their own, and {number} were found."
            )
        own = versions.pop(story)
        units.append(Unit(own[side], own[not side] if wish.pairs else None))
    return units
