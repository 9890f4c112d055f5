"""One recipe that turns originals into the bodies that are judged, for both classes alike."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from whowrote.articles.text import marks, overlap
from whowrote.articles.text.fixes import Body, Fix, reworded
from whowrote.articles.text.sentences import count_words, cut, split_opening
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
    STORY = "its story lost the other class"


STANDING = (LeftOut.BY_HAND, LeftOut.FAILED)
"""Reasons that no recipe takes back."""


@dataclass(frozen=True)
class RecipeOptions:
    min_words: int = option(100, least=0, main=True, label="Fewest words", help="Shorter texts are left out.")
    max_words: int = option(
        150, least=0, main=True, label="Most words", help="Longer texts are cut at a sentence end. 0: no cut."
    )
    tidy: bool = option(True, main=True, help="Even out white space, quotes, dashes, Markdown and broken characters.")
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
    opening_words: int = option(0, least=0, help="Remove the first sentences, up to at least this many words.")
    stock_phrase: tuple[str, ...] = option(
        (), label="Stock phrases", help="Remove sentences that start with the same two words as this."
    )

    def __post_init__(self) -> None:
        if 0 < self.max_words < self.min_words:
            raise Refusal(f"The fewest words ({self.min_words}) cannot exceed the most ({self.max_words}).")


@dataclass(frozen=True)
class Recipe(RecipeOptions):
    fixes: tuple[str, ...] = option((), help="The audit's fixes that are in force.")

    @property
    def matches_lengths(self) -> bool:
        return self.match_lengths or Fix.LENGTHS in self.fixes


NO_RECIPE = Recipe(min_words=0, max_words=0, tidy=False, boilerplate=False, duplicates=False)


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


def clean(text: Text, recipe: Recipe, language: str) -> tuple[str, str]:
    """The opening that the recipe removes, and the uncut rest."""
    body = marks.mend(text.original) if recipe.tidy else text.original
    if recipe.boilerplate:
        body = marks.strip_boilerplate(body, [text.headline, text.subheading, text.continues])
    if recipe.tidy:
        body = marks.flatten(body)
    body = marks.strip_stock(body, language, recipe.stock_phrase)
    # A continuation never held the opening, so it has none to lose.
    return split_opening(body, language, 0 if text.continues else recipe.opening_words)


def prepare_one(text: Text, recipe: Recipe, language: str) -> Text:
    left_out = text.left_out if text.left_out in STANDING else ""
    if not text.original:
        return replace(text, body="", left_out=left_out)

    drops_refusals = Fix.REFUSALS in recipe.fixes or (recipe.boilerplate and not text.unedited)
    if drops_refusals and text.is_machine and marks.REFUSAL.match(marks.REASONING.sub("", text.original)):
        left_out = left_out or LeftOut.REFUSAL

    body = text.original
    if not text.unedited:
        whole = clean(text, recipe, language)[1]
        fitting = _within_range(whole, recipe, language, text.aim)
        if not fitting or count_words(fitting) < recipe.min_words:
            left_out = left_out or LeftOut.LENGTH
        body = fitting or whole or text.original
        if recipe.lower_case:
            body = body.lower()

    fixed = reworded(Body(body, text.headline, language), recipe.fixes)
    if not fixed:
        left_out = left_out or LeftOut.EMPTIED
    return replace(text, body=fixed or body, left_out=left_out)


def prepare(
    texts: Sequence[Text], recipe: Recipe, language: str, tick: Callable[[float], None] = lambda share: None
) -> list[Text]:
    prepared = []
    for index, text in enumerate(texts):
        tick(index / len(texts))
        prepared.append(prepare_one(text, recipe, language))
    if recipe.matches_lengths:
        _match_lengths(_usable(prepared), recipe, language)
    if recipe.duplicates or Fix.COPIES in recipe.fixes:
        for text in list(copies(prepared)):
            text.left_out = LeftOut.COPIED
    if recipe.duplicates or Fix.DUPLICATES in recipe.fixes:
        # Humans first, so that of two twins the human one stays.
        ordered = sorted(_usable(prepared), key=lambda text: text.is_machine)
        for index in overlap.duplicates(text.body for text in ordered):
            ordered[index].left_out = LeftOut.DUPLICATE
    _keep_stories_whole(prepared)
    return prepared


def as_shown(texts: Sequence[Text], recipe: Recipe) -> list[Text]:
    """The usable texts, without the headings that participants are not to see."""
    shown = _usable(texts)
    if recipe.hide_headlines or Fix.HEADLINES in recipe.fixes:
        shown = [replace(text, headline="") for text in shown]
    if recipe.hide_headlines or Fix.SUBHEADINGS in recipe.fixes:
        shown = [replace(text, subheading="") for text in shown]
    return shown


def copies(texts: Sequence[Text]) -> Iterator[Text]:
    """Machine texts that are mostly taken from their own story's human text or from the tuning articles."""
    humans: dict[str, list[str]] = defaultdict(list)
    tuning: set[int] = set()
    for text in texts:
        if not text.is_machine and text.original:
            humans[text.story].append(text.original)
            if text.split == "finetune":
                tuning |= overlap.runs(text.original)
    for text in _usable(texts):
        originals = humans.get(text.story, [])
        if not text.is_machine or not (tuning or originals):
            continue
        if overlap.is_copied(text.body, [tuning, *map(overlap.runs, originals)]):
            yield text


def fitting_recipe(humans: Sequence[Text], language: str, opening_words: int) -> Recipe:
    """The default recipe, with a lower floor where the human articles are shorter than the paper's."""
    recipe = Recipe(min_words=0, opening_words=opening_words)
    prepared = (prepare_one(text, recipe, language) for text in humans)
    lengths = sorted(count_words(text.body) for text in prepared if not text.left_out)
    short = lengths[len(lengths) // 10] if lengths else Recipe.min_words
    return replace(recipe, min_words=Recipe.min_words if short >= Recipe.min_words else short * 3 // 4)


def _within_range(whole: str, recipe: Recipe, language: str, aim: int | None) -> str | None:
    if recipe.max_words:
        return cut(whole, language, recipe.min_words, recipe.max_words, aim)
    if aim:
        # Human texts stay whole, and a generated one still matches the length of its own.
        return cut(whole, language, recipe.min_words, count_words(whole), aim) or whole
    return whole


def _usable(texts: Sequence[Text]) -> list[Text]:
    return [text for text in texts if text.body and not text.left_out]


def _match_lengths(texts: Sequence[Text], recipe: Recipe, language: str) -> None:
    """Cut each source's texts, rank by rank, to the lengths of the source with the shortest ones."""
    by_source: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for index, text in enumerate(texts):
        by_source[text.source].append((count_words(text.body), index))
    ranked = [sorted(group) for group in by_source.values()]
    model = min(ranked, key=lambda group: sum(words for words, _ in group) / len(group), default=[])
    for group in ranked:
        for rank, (words, index) in enumerate(group):
            text, aim = texts[index], model[rank * len(model) // len(group)][0]
            if words > aim and (Fix.LENGTHS in recipe.fixes or not text.unedited):
                text.body = cut(text.body, language, recipe.min_words, words, aim) or text.body


def _keep_stories_whole(texts: Sequence[Text]) -> None:
    """Where a story lost one class it loses the other too, so that the classes keep the same topics."""
    had = {(text.story, text.is_machine) for text in texts if text.original or text.is_machine}
    # With every machine text deleted the pool is only waiting for new ones, and no class has topics of its own.
    if len({is_machine for _, is_machine in had}) == 2:
        had |= {(text.story, not text.is_machine) for text in texts if text.lost_version}
    lost = {story for story, _ in had - {(text.story, text.is_machine) for text in _usable(texts)}}
    for text in _usable(texts):
        if text.story in lost:
            text.left_out = LeftOut.STORY
