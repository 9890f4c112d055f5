"""A human and a machine version of one story: which is the human's? An item's class is that of its first text."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import islice

import numpy as np
from django.utils.translation import gettext as _

from experiments.trials.interface import ItemTexts, TrialType, W, Wanted, Wording, Written
from experiments.trials.spreading import evenly
from whowrote.articles.text.chances import first_is_machine
from whowrote.articles.text.kinds import NEWS, Kind
from whowrote.articles.text.recipe import Text
from whowrote.errors import Refusal


class Pair(TrialType):
    name = "pair"
    label = "Two versions: which is the human's?"
    fixed_share = Fraction(1, 2)
    orders = 2
    shows_own_headline = False
    verdicts = {"first": False, "second": True}
    article_columns = {
        "article": "The id of the article shown first. The answer and the source are about this one.",
        "second_article": "The id of the article shown second.",
    }
    has_pan_metrics = True
    about_the_class = "In a pair, the class is that of the text shown first."
    subject_in_r = 'ifelse(answers$source == "human", answers$second_article, answers$article)'

    def items(self, texts: Sequence[Text], wanted: Wanted) -> list[ItemTexts]:
        humans = {text.story: text for text in texts if not text.is_machine}
        machines = [text for text in texts if text.is_machine and text.story in humans]
        count = wanted.articles // 2 if wanted.articles else len({text.story for text in machines})
        if count > len(machines):
            raise Refusal(f"{wanted.articles} articles are {count} pairs, and the test split has {len(machines)}.")
        items: list[ItemTexts] = []
        for machine in islice(evenly(machines, humans), count):
            items += [(humans[machine.story], machine), (machine, humans[machine.story])]
        return items

    def practice_item(self, human: Text | None, machine: Text | None, number: int) -> ItemTexts | None:
        if not (human and machine):
            return None
        return (machine, human) if number % 2 else (human, machine)

    def explain_shortage(self, stories: int, having: Mapping[bool, int], needed: Mapping[bool, int]) -> str:
        return f"There are {stories} with both a human and a machine version."

    def wording(self, kind: Kind) -> Wording:
        question = _("Which text did a human write?")
        if kind is not NEWS:
            instructions = _(
                "Each page shows two texts. A person wrote one of them and an AI wrote the other. Read both, then "
                "choose the one that the person wrote."
            )
            return Wording(instructions, question)
        instructions = _(
            "Each page shows two versions of one story. A person wrote one of them and an AI wrote the other. "
            "Read both, then choose the one that the person wrote."
        )
        return Wording(instructions, question)

    def options(self) -> dict[str, str]:
        return dict(zip(self.verdicts, self.labels(), strict=False))

    def labels(self) -> list[str]:
        return [_("Text 1"), _("Text 2")]

    def heading(self, texts: Sequence[W]) -> W:
        """The human version's, whichever comes first, so that the headline does not follow the side."""
        return texts[1] if texts[0].is_machine else texts[0]

    def reveal(self, texts: Sequence[Written], kind: Kind) -> str:
        return _("A human wrote text 2.") if texts[0].is_machine else _("A human wrote text 1.")

    def p_machine(self, scores: np.ndarray) -> np.ndarray:
        return first_is_machine(scores[:, 0], scores[:, 1])

    def describe_task(self, trials: int, share: str) -> str:
        return (
            f"{trials} pairs of a human and a machine version of one story, with the sides counterbalanced, and "
            "chose the human's"
        )
