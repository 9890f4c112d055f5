"""A pool's recipe, and an article as the recipe sees it."""

from dataclasses import dataclass, field
from enum import StrEnum

from whowrote.articles.text.fixes import Fix
from whowrote.articles.text.kinds import CODE, NEWS, Kind, kind_named
from whowrote.errors import Refusal
from whowrote.options import option

HUMAN = "human"
SPLITS = ("finetune", "train", "validation", "test")


class LeftOut(StrEnum):
    BY_HAND = "by hand"
    FAILED = "generation failed"
    LENGTH = "outside the word range"
    EMPTIED = "nothing left after a fix"
    REFUSAL = "a refusal"
    DUPLICATE = "a duplicate"
    COPIED = "copied from a human text"
    FORM = "not in the form of its kind"
    STALE = "its human opening was edited"
    STORY = "its story lost the other class"


STANDING = (LeftOut.BY_HAND, LeftOut.FAILED)
"""Reasons that no recipe takes back."""
TO_BE_WRITTEN_AGAIN = (LeftOut.FAILED, LeftOut.STALE)


@dataclass(frozen=True)
class RecipeOptions:
    min_words: int = option(
        100, least=0, main=True, label="Fewest words", help="Shorter texts are left out. Outside news it starts at 0."
    )
    max_words: int = option(
        150, least=0, main=True, label="Most words", help="Longer texts are cut. 0: no cut, as at first outside news."
    )
    tidy: bool = option(
        True,
        main=True,
        help="Even out white space, quotes, dashes, Markdown and broken characters. Outside news it starts off.",
    )
    boilerplate: bool = option(
        True,
        main=True,
        label="Remove boilerplate",
        help="Datelines, chatbot preambles and refusals, echoed headlines.",
    )
    duplicates: bool = option(
        True,
        main=True,
        label="Leave out duplicates",
        help="Near-duplicates too, and machine copies of human text.",
    )
    match_lengths: bool = option(False, help="Cut the longer class to the lengths of the shorter.")
    lower_case: bool = option(False, help="Put every text in small letters, as when one class has no capitals.")
    hide_headlines: bool = option(False, help="Show participants no headlines, as when only one class has them.")
    opening_words: int = option(0, least=0, help="The opening is the first sentences, up to at least this many words.")
    mark_opening: bool = option(
        False, help="Show the opening as given, in both classes. Otherwise it is removed, as at first in news."
    )
    stock_phrase: tuple[str, ...] = option(
        (), label="Stock phrases", help="Remove sentences that start with the same two words as this."
    )

    def __post_init__(self) -> None:
        if 0 < self.max_words < self.min_words:
            raise Refusal(f"The fewest words ({self.min_words}) cannot exceed the most ({self.max_words}).")


@dataclass(frozen=True)
class Recipe(RecipeOptions):
    fixes: tuple[str, ...] = option((), help="The audit's fixes that are in force.")
    kind: str = option(NEWS.name, help="Of the pool's texts.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.text_kind is CODE and self.opening_words and not self.marks_opening:
            raise Refusal("A program without its opening would be broken, so in code the opening can only be marked.")

    @property
    def text_kind(self) -> Kind:
        return kind_named(self.kind)

    @property
    def marks_opening(self) -> bool:
        return self.mark_opening and Fix.OPENINGS not in self.fixes

    @property
    def matches_lengths(self) -> bool:
        return self.match_lengths or Fix.LENGTHS in self.fixes


NO_RECIPE = Recipe(min_words=0, max_words=0, tidy=False, boilerplate=False, duplicates=False)


def default_recipe(kind: Kind) -> Recipe:
    if kind.as_written:
        return Recipe(min_words=0, max_words=0, tidy=False, mark_opening=True, kind=kind.name)
    return Recipe(kind=kind.name)


class Way(StrEnum):
    """What a generator writes from."""

    HEADLINE = "headline"
    OPENING = "opening"
    REWRITE = "rewrite"
    POLISH = "polish"
    TASK = "task"
    BOUNDARY = "boundary"


@dataclass
class Text:
    """An article as preparation and audit see it."""

    key: str = ""
    source: str = HUMAN
    story: str = ""
    split: str = "test"
    headline: str = ""
    subheading: str = ""
    original: str = ""
    body: str = ""
    left_out: str = ""
    continues: str = ""
    aim: int | None = None
    unedited: bool = False
    generator_id: int | None = None
    lost_version: bool = False
    attributes: dict[str, str] = field(default_factory=dict)
    """Further facts about it, such as genre or writer. No participant ever sees one."""
    way: str = ""
    """How it was written here, such as from the headline or by polishing."""
    aim_layout: str = ""
    """The layout of the human text that it is made to match."""
    original_boundary: int | None = None
    """How many characters of the original are human, in a text that was imported with a boundary."""
    boundary: int | None = None
    """How many characters of the body are human, where a machine took over."""
    given: int = 0
    """How many characters of the body are an opening that both classes share, and that is marked so."""

    @property
    def is_machine(self) -> bool:
        return self.source != HUMAN
