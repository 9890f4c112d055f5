"""One article: did a human or a machine write it?"""

import math
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
from django.utils.translation import gettext as _

from experiments.trials.interface import ItemTexts, TrialType, Wanted, Wording, Written
from experiments.trials.spreading import evenly
from whowrote.articles.text.kinds import CODE, DIALOGUE, NEWS, VERSE, Kind
from whowrote.articles.text.recipe import Text
from whowrote.errors import Refusal


class Single(TrialType):
    name = "single"
    label = "One article: human or machine?"
    verdicts = {"human": False, "machine": True}
    article_columns = {"article": "The article's id."}

    def items(self, texts: Sequence[Text], wanted: Wanted) -> list[ItemTexts]:
        humans = [text for text in texts if not text.is_machine]
        machines = [text for text in texts if text.is_machine]
        count = wanted.articles or math.floor(min(len(humans) / (1 - wanted.share), len(machines) / wanted.share))
        by_machines = round(count * wanted.share)
        by_humans = count - by_machines

        there = f"the test split has {len(humans)} human and {len(machines)} machine articles"
        if not count:
            raise Refusal(f"A study needs both classes, and {there}. Generate or import more.")
        if by_machines > len(machines) or by_humans > len(humans):
            raise Refusal(
                f"{count} articles at {100 * wanted.share}% are {by_humans} human and {by_machines} machine, and "
                f"{there}. Generate or import more, or take fewer."
            )

        chosen = list(islice(evenly(machines, {text.story for text in humans}), by_machines))
        topics = {text.story for text in chosen}
        # Both classes should have the same topics, unless that leaves too few stories for one participant.
        alike = sorted(humans, key=lambda text: text.story not in topics)[:by_humans]
        if len(topics | {text.story for text in alike}) < wanted.trials:
            alike = sorted(humans, key=lambda text: text.story in topics)[:by_humans]
        return [(text,) for text in alike + chosen]

    def practice_item(self, human: Text | None, machine: Text | None, number: int) -> ItemTexts | None:
        text = machine if number % 2 else human
        return (text,) if text else None

    def explain_shortage(self, stories: int, having: Mapping[bool, int], needed: Mapping[bool, int]) -> str:
        return (
            f"That is up to {needed[False]} with a human article and {needed[True]} with a machine article. "
            f"The selection has {stories}: {having[False]} with a human article and {having[True]} with a machine "
            "article."
        )

    def wording(self, kind: Kind) -> Wording:
        if kind is not NEWS:
            questions = {
                VERSE: _("Who wrote this poem?"),
                DIALOGUE: _("Who wrote this conversation?"),
                CODE: _("Who wrote this code?"),
            }
            instructions = _(
                "Each page shows one text. Read it, then say whether a person or an AI wrote it. A title, if there "
                "is one, tells you nothing about that."
            )
            return Wording(instructions, questions.get(kind, _("Who wrote this text?")))
        instructions = _(
            "Each page shows one article. Read it, then say whether a person or an AI wrote **the body of the "
            "article**. A headline, if there is one, tells you nothing about that."
        )
        return Wording(instructions, _("Who wrote the body of this article?"))

    def options(self) -> dict[str, str]:
        return {"human": _("A human"), "machine": _("An AI")}

    def reveal(self, texts: Sequence[Written], kind: Kind) -> str:
        if kind is not NEWS:
            return _("An AI wrote this text.") if texts[0].is_machine else _("A human wrote this text.")
        return _("An AI wrote this article.") if texts[0].is_machine else _("A human wrote this article.")

    def p_machine(self, scores: np.ndarray) -> np.ndarray:
        return scores[:, 0]

    def describe_task(self, trials: int, share: str) -> str:
        return f"{trials} articles, {share} of them by machines, and judged each as human or machine"
