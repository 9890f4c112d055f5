"""What every trial type is. An item is the texts of one trial, in the order in which they are shown."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import ClassVar, NamedTuple, Protocol, TypeVar

import numpy as np

from whowrote.articles.text.kinds import Kind
from whowrote.articles.text.recipe import HUMAN, Text


class Written(Protocol):
    """A text, as far as judging an answer needs it."""

    @property
    def key(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def is_machine(self) -> bool: ...


W = TypeVar("W", bound=Written)
ItemTexts = tuple[Text, ...]


class Wanted(NamedTuple):
    """What a block asks of its pool."""

    articles: int | None
    """None: as many as there are."""
    trials: int
    share: Fraction
    """Of the items, those whose class is machine."""


class Wording(NamedTuple):
    """A new study's words, which the researcher can change."""

    instructions: str
    question: str


class TrialType(ABC):
    """Words for participants are asked for while the study's language is active."""

    name: ClassVar[str]
    label: ClassVar[str]
    template: ClassVar[str] = "trial"
    """Its page, among the survey's templates. This one shows each text under its label."""
    chance: ClassVar[float] = 0.5
    """How often a guess is right."""

    # Which items a pool offers

    fixed_share: ClassVar[Fraction | None] = None
    """The share of machine items, if the design's share of machine articles does not apply."""
    orders: ClassVar[int] = 1
    """How many items show the same texts. They divide an article's judgments among them."""

    @abstractmethod
    def items(self, texts: Sequence[Text], wanted: Wanted) -> list[ItemTexts]:
        """From the test split's texts, which come in random order."""

    @abstractmethod
    def practice_item(self, human: Text | None, machine: Text | None, number: int) -> ItemTexts | None:
        """The practice item of this number from one story's versions, if they make one."""

    @abstractmethod
    def explain_shortage(self, stories: int, having: Mapping[bool, int], needed: Mapping[bool, int]) -> str:
        """Why so many stories are too few. The mappings count the stories with an item of each class."""

    # The page and its form

    shows_own_headline: ClassVar[bool] = True
    """Whether a text stands under its own headline, which can then give it away."""

    @abstractmethod
    def wording(self, kind: Kind) -> Wording: ...

    @abstractmethod
    def options(self) -> dict[str, str]:
        """Each response, as the field `answer` sends it and the trial stores it, with its words."""

    def labels(self) -> list[str]:
        """What stands above each of an item's texts."""
        return [""]

    def heading(self, texts: Sequence[W]) -> W:
        """The text whose headline is shown."""
        return texts[0]

    @abstractmethod
    def reveal(self, texts: Sequence[Written], kind: Kind) -> str:
        """What feedback says of the truth."""

    # What is right

    verdicts: ClassVar[Mapping[str, bool]]
    """For each response, whether it takes the item's class for machine."""

    def is_machine(self, texts: Sequence[Written]) -> bool:
        """The item's class."""
        return texts[0].is_machine

    def is_right(self, texts: Sequence[Written], response: str) -> bool:
        return self.verdicts[response] == self.is_machine(texts)

    def subject(self, texts: Sequence[W]) -> W:
        """The text that the trial is about. Items with one subject share their votes and their random effect."""
        return next((text for text in texts if text.is_machine), texts[0])

    def generator(self, texts: Sequence[Written]) -> str:
        """The source of the item's machine text, or human if it has none."""
        return self.subject(texts).source

    # How a detector answers

    @abstractmethod
    def p_machine(self, scores: np.ndarray) -> np.ndarray:
        """For each item's class, from a row of its texts' p_machine. NaN in a row gives NaN."""

    # In exports and reports

    article_columns: ClassVar[Mapping[str, str]]
    """The export's column for each of an item's texts, with its meaning."""
    has_pan_metrics: ClassVar[bool] = False
    about_the_class: ClassVar[str] = ""
    """For a reader of the results, where an item's class is not plain."""
    subject_in_r: ClassVar[str] = ""
    """The subject's id from the export's columns, if it is not the column `article`."""

    def answer_cell(self, response: str) -> str:
        """The export's column `answer`."""
        return "machine" if self.verdicts[response] else HUMAN

    def response_to(self, answer_cell: str) -> str:
        return next(response for response in self.verdicts if self.answer_cell(response) == answer_cell)

    @abstractmethod
    def describe_task(self, trials: int, share: str) -> str:
        """For the methods paragraph: what follows “each participant read”."""
