"""What verdicts are about: a study's items, or a pool's test articles one by one."""

from collections.abc import Iterable, Mapping

import numpy as np

from experiments.design.items import ShownItem, ShownText
from experiments.trials import DEFAULT_TRIAL_TYPE, TRIAL_TYPES
from experiments.trials.interface import TrialType
from results.statistics.formula import numbered
from results.statistics.verdicts import Verdicts
from whowrote.articles.models import Pool

Body = tuple[str, str]
"""An article's id, and the digest of one exact body of it."""


class Subjects:
    """The arrays have one entry per item. A verdict's `item` is a place in them."""

    def __init__(self, items: Iterable[ShownItem], trial_type: TrialType) -> None:
        # In the order of the ids, so that the same data sums in the same order in any study and database.
        self.items = sorted(items, key=lambda item: item.keys)
        self.trial_type = trial_type

        self.is_machine = np.array([item.is_machine for item in self.items], dtype=bool)
        self.generator = np.array([item.generator for item in self.items], dtype=str)
        self.story = numbered(np.array([item.story for item in self.items], dtype=str))
        # Items about one article share their votes and their random effect.
        self.article = numbered(np.array([item.subject for item in self.items], dtype=str))
        # As in the export's column of this name.
        self.source = [item.texts[0].source for item in self.items]

    @classmethod
    def of_pool(cls, pool: Pool) -> "Subjects":
        one_by_one = TRIAL_TYPES[DEFAULT_TRIAL_TYPE]
        articles = pool.articles.usable().filter(split="test").values_list("pk", *ShownText._fields)
        return cls((ShownItem.of(pk, (ShownText(*facts),), one_by_one) for pk, *facts in articles), one_by_one)

    def __len__(self) -> int:
        return len(self.items)

    def generators(self) -> list[str]:
        return sorted(set(self.generator.tolist()) - {""})

    def p_machine(self, scores: Mapping[Body, float]) -> np.ndarray:
        """A detector's answer to each item, NaN where it has not scored an exact body."""
        if not self.items:
            return np.empty(0)
        by_text = [[scores.get((text.key, text.digest), np.nan) for text in item.texts] for item in self.items]
        return self.trial_type.p_machine(np.array(by_text))

    def verdicts(self, items: np.ndarray, p_machine: np.ndarray) -> Verdicts:
        """On these items, of a judge who has one p_machine for each item there is."""
        return Verdicts.of_scores(items, self.story[items], self.is_machine[items], p_machine[items])
