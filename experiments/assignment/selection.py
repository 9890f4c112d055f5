"""Which of a pool's articles a study takes, and how many participants it then needs."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from experiments.assignment.dealing import Quota, Stratum, make_deck
from experiments.trials.interface import ItemTexts, TrialType, Wanted
from whowrote.articles.text.recipe import Text
from whowrote.errors import Refusal


@dataclass(frozen=True)
class Demand:
    """The parts of a design that decide the selection."""

    trial_type: TrialType
    trials: int = 16
    share: Fraction = Fraction(1, 2)
    judgments: int = 20
    articles: int | None = None
    generators: Sequence[str] = ()
    practice: int = 0
    feedback: bool = False
    seed: int = 0


@dataclass
class Selection:
    items: list[ItemTexts]
    practice: list[ItemTexts]
    quota: Quota

    def texts(self) -> list[Text]:
        return list({text.key: text for item in self.items for text in item}.values())


def select(texts: Sequence[Text], demand: Demand) -> Selection:
    chance = random.Random(demand.seed)
    if absent := set(demand.generators) - {text.source for text in texts if text.is_machine}:
        raise Refusal(f"The pool has no usable articles by “{min(absent)}”.")
    if demand.generators:
        texts = [text for text in texts if not text.is_machine or text.source in demand.generators]

    # A body that stands in the pool twice is taken once, so that nobody meets it again.
    unique = {text.body: text for text in sorted(texts, key=lambda text: text.key)}
    texts = chance.sample(list(unique.values()), len(unique))

    practice = _practice(texts, demand)
    practised = {item[0].story for item in practice}
    test = [text for text in texts if text.split == "test" and text.story not in practised]
    items = demand.trial_type.items(test, Wanted(demand.articles, demand.trials, demand.share))
    chance.shuffle(items)
    return Selection(items, practice, quota_for(items, demand))


def quota_for(items: Sequence[ItemTexts], demand: Demand) -> Quota:
    """Refuses, with the arithmetic, a design that these items cannot meet."""
    trial_type, trials, share = demand.trial_type, demand.trials, demand.share
    per_story = Counter(item[0].story for item in items)
    having = {
        side: len({item[0].story for item in items if trial_type.is_machine(item) == side}) for side in (False, True)
    }

    spread = 2 * math.sqrt(trials * share * (1 - share)) if demand.feedback else 0
    fewest_machine = max(0, math.floor(trials * share - spread))
    needed = {False: trials - fewest_machine, True: min(trials, math.ceil(trials * share + spread))}
    if len(per_story) < trials or any(having[side] < needed[side] for side in needed):
        sentences = [f"Each participant needs {trials} different stories."]
        if demand.feedback:
            sentences.append("Feedback makes the counts vary.")
        sentences.append(trial_type.explain_shortage(len(per_story), having, needed))
        raise Refusal(" ".join([*sentences, "Lower the trials per person, or add articles to the test split."]))

    judgments = math.ceil(demand.judgments / trial_type.orders)
    machine_items = len([item for item in items if trial_type.is_machine(item)])
    people = max(
        math.ceil(machine_items * judgments / (trials * share)),
        math.ceil((len(items) - machine_items) * judgments / (trials * (1 - share))),
        max(per_story.values()) * judgments,
    )
    vary = range(max(0, trials - having[False]), min(trials, having[True]) + 1) if demand.feedback else None
    return Quota(trials, judgments, make_deck(trials, float(share), people, vary), strata_of(items, trial_type))


def strata_of(items: Sequence[ItemTexts], trial_type: TrialType) -> Counter[Stratum]:
    return Counter((trial_type.is_machine(item), trial_type.generator(item)) for item in items)


def _practice(texts: Sequence[Text], demand: Demand) -> list[ItemTexts]:
    """From stories outside the test split, where there are any."""
    in_test = {text.story for text in texts if text.split == "test"}
    unused: dict[str, dict[bool, Text]] = defaultdict(dict)
    for text in sorted(texts, key=lambda text: text.story in in_test):
        unused[text.story].setdefault(text.is_machine, text)

    items = []
    for number in range(demand.practice):
        offers = (
            demand.trial_type.practice_item(story.get(False), story.get(True), number) for story in unused.values()
        )
        item = next(filter(None, offers), None)
        if item is None:
            raise Refusal(
                f"{demand.practice} practice trials need as many stories of their own, and {number} were found."
            )
        del unused[item[0].story]
        items.append(item)
    return items
