"""What a recipe, a fix or an edit does to a pool's texts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import fmean
from typing import Literal, NamedTuple

import regex

from whowrote.articles.text.recipe import Text
from whowrote.articles.text.sentences import count_words

EXAMPLES_PER_CLASS = 2
EXAMPLE_CHARACTERS = 5000


class Stretch(NamedTuple):
    text: str
    change: Literal["kept", "removed", "added"]


@dataclass
class Example:
    key: str
    source: str
    stretches: list[Stretch]


@dataclass
class Rewording:
    """The usable texts of one class that read differently, and their mean length."""

    count: int
    words_before: int
    words_after: int

    @classmethod
    def of(cls, pairs: Sequence[tuple[Text, Text]]) -> "Rewording":
        if not pairs:
            return cls(0, 0, 0)
        before, after = (round(fmean(count_words(text.body) for text in side)) for side in zip(*pairs, strict=True))
        return cls(len(pairs), before, after)

    def describe(self, name: str) -> str:
        if self.words_before == self.words_after:
            return f"{self.count:,} {name}"
        return f"{self.count:,} {name} (from {self.words_before:,} to {self.words_after:,} words on average)"


@dataclass
class Changes:
    human: Rewording
    machine: Rewording
    left_out: dict[str, int]
    taken_back: int
    moved: int
    examples: list[Example]

    def __bool__(self) -> bool:
        return bool(self.human.count or self.machine.count or self.left_out or self.taken_back or self.moved)

    def __str__(self) -> str:
        parts = []
        if self.human.count or self.machine.count:
            parts.append(f"Texts changed: {self.human.describe('human')}, {self.machine.describe('machine')}.")
        if self.left_out:
            reasons = "; ".join(f"{count:,}, {reason}" for reason, count in self.left_out.items())
            parts.append(f"Newly left out: {reasons}.")
        if self.taken_back:
            parts.append(f"Taken back in: {self.taken_back:,}.")
        if self.moved:
            parts.append(f"Moved to another split: {self.moved:,}.")
        return " ".join(parts) or "No text changes."


def compare(before: Sequence[Text], after: Sequence[Text]) -> Changes:
    pairs = list(zip(before, after, strict=True))
    staying = [(old, new) for old, new in pairs if not old.left_out and not new.left_out]
    human = [(old, new) for old, new in staying if old.body != new.body and not new.is_machine]
    machine = [(old, new) for old, new in staying if old.body != new.body and new.is_machine]
    return Changes(
        human=Rewording.of(human),
        machine=Rewording.of(machine),
        left_out=dict(Counter(str(new.left_out) for old, new in pairs if new.left_out and not old.left_out)),
        taken_back=sum(1 for old, new in pairs if old.left_out and not new.left_out),
        moved=sum(1 for old, new in pairs if old.split != new.split),
        examples=[
            Example(new.key, new.source, _stretches(old.body, new.body))
            for old, new in (*human[:EXAMPLES_PER_CLASS], *machine[:EXAMPLES_PER_CLASS])
        ],
    )


def _stretches(old: str, new: str) -> list[Stretch]:
    before, after = (regex.findall(r"\w+|\W", text[:EXAMPLE_CHARACTERS].replace("\n", "↵")) for text in (old, new))
    stretches = []
    for operation, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        stretches.append(Stretch("".join(before[start:end]), "kept" if operation == "equal" else "removed"))
        if operation != "equal":
            stretches.append(Stretch("".join(after[new_start:new_end]), "added"))
    return [stretch for stretch in stretches if stretch.text]
