"""A design as a version holds it: with its texts written out, and with what was worked out from the pool."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

from experiments.assignment.dealing import Quota
from experiments.design.value import PRACTICE, Design
from whowrote.articles.models import digest_of
from whowrote.articles.text.kinds import NEWS, Kind, kind_named
from whowrote.options import Closed


@dataclass(frozen=True)
class StoredQuota(Closed):
    """A Quota in the shapes that JSON has."""

    trials: int
    judgments: int
    deck: tuple[tuple[int, int], ...]
    strata: tuple[tuple[bool, str, int], ...]

    @classmethod
    def of(cls, quota: Quota) -> "StoredQuota":
        strata = sorted((machine, generator, size) for (machine, generator), size in quota.strata.items())
        return cls(quota.trials, quota.judgments, tuple(sorted(quota.deck.items())), tuple(strata))


@dataclass(frozen=True)
class Overruling(Closed):
    findings: tuple[str, ...]
    reason: str


class ShownBlock(NamedTuple):
    """A block as the people of one condition get it."""

    name: str
    pages: int
    """Its trials and attention checks."""
    feedback: bool
    show_headline: bool

    @property
    def is_practice(self) -> bool:
        return self.name == PRACTICE


@dataclass(frozen=True)
class Course:
    """One condition's blocks. Steps are counted through all of them, from 1."""

    blocks: tuple[ShownBlock, ...]

    @property
    def steps(self) -> int:
        return sum(block.pages for block in self.blocks)

    @property
    def practice_steps(self) -> int:
        return sum(block.pages for block in self.blocks if block.is_practice)

    def at(self, step: int) -> tuple[ShownBlock, int]:
        """The step's block, and its number within that."""
        for block in self.blocks[:-1]:
            if step <= block.pages:
                return block, step
            step -= block.pages
        return self.blocks[-1], step


@dataclass(frozen=True, kw_only=True)
class FrozenDesign(Design):
    articles_language: str
    articles_kind: str = NEWS.name
    dealing: StoredQuota
    articles_digest: str
    practice_digest: str
    overruled: Overruling | None

    @property
    def text_kind(self) -> Kind:
        return kind_named(self.articles_kind)

    @cached_property
    def quota(self) -> Quota:
        stored = self.dealing
        strata = {(machine, generator): size for machine, generator, size in stored.strata}
        return Quota(stored.trials, stored.judgments, dict(stored.deck), strata)

    @property
    def needed(self) -> int:
        """Finishers. None for answers that were collected elsewhere."""
        return self.quota.people * len(self.conditions)

    @cached_property
    def consent_version(self) -> str:
        return digest_of(self.texts.consent, *self.texts.tick_boxes.values())[:12]

    @cached_property
    def courses(self) -> dict[str, Course]:
        """By condition."""
        courses = {}
        for condition in self.conditions:
            pages = self.quota.trials + self.block.attention_checks
            main = ShownBlock(self.block.name, pages, condition.feedback, condition.show_headline)
            practice = ShownBlock(PRACTICE, condition.practice_trials, True, condition.show_headline)
            courses[condition.name] = Course((practice, main) if practice.pages else (main,))
        return courses

    def thawed(self) -> Design:
        return Design(**{field.name: getattr(self, field.name) for field in fields(Design)})
