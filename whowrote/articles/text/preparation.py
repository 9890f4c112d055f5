"""A recipe applied to a whole pool: each text, and then what depends on the others."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from whowrote.articles.text import overlap, units
from whowrote.articles.text.bodies import prepare_one, with_body
from whowrote.articles.text.fixes import Fix
from whowrote.articles.text.kinds import Kind
from whowrote.articles.text.recipe import LeftOut, Recipe, Text, Way, default_recipe
from whowrote.articles.text.sentences import count_words, tokens


def prepare(
    texts: Sequence[Text], recipe: Recipe, language: str, tick: Callable[[float], None] = lambda share: None
) -> list[Text]:
    prepared = []
    for index, text in enumerate(texts):
        tick(index / len(texts))
        prepared.append(prepare_one(text, recipe, language))
    _mark_shared_openings(prepared)
    _leave_out_stale(prepared)
    if Fix.UNMARKED in recipe.fixes:
        for text in _usable(prepared):
            if text.is_machine and not text.given:
                text.left_out = LeftOut.FORM
    if recipe.matches_lengths:
        _match_lengths(prepared, recipe, language)
    if recipe.duplicates or Fix.COPIES in recipe.fixes:
        # Outside news, a file's machine texts may well be edits of the human ones. The audit points them out.
        allow_edits = recipe.text_kind.as_written and Fix.COPIES not in recipe.fixes
        for text in list(copies(prepared, allow_edits=allow_edits)):
            text.left_out = LeftOut.COPIED
    if recipe.duplicates or Fix.DUPLICATES in recipe.fixes:
        # Humans first, so that of two twins the human one stays.
        ordered = sorted(_usable(prepared), key=lambda text: text.is_machine)
        for text in duplicates(ordered):
            text.left_out = LeftOut.DUPLICATE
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


def copies(texts: Sequence[Text], *, allow_edits: bool = False) -> Iterator[Text]:
    """Machine texts whose own part is mostly taken from their story's human text or from the tuning articles."""
    humans: dict[str, list[str]] = defaultdict(list)
    tuning: set[int] = set()
    for text in texts:
        if not text.is_machine and text.original:
            humans[text.story].append(text.original)
            if text.split == "finetune":
                tuning |= overlap.runs(text.original)
    for text in _usable(texts):
        if text.is_machine and is_copy(text, humans.get(text.story, []), tuning, allow_edits=allow_edits):
            yield text


def is_copy(text: Text, originals: Sequence[str], others: set[int], *, allow_edits: bool = False) -> bool:
    """An edit of its own story's text is a copy only if no word has changed. `others` are runs of further texts."""
    own = text.body[text.boundary or text.given :]
    if not own or not (originals or others):
        return False
    if allow_edits or text.way == Way.POLISH:
        return tokens(text.body) in map(tokens, originals) or overlap.is_copied(own, [others])
    return overlap.is_copied(own, [others, *map(overlap.runs, originals)])


def duplicates(texts: Sequence[Text]) -> list[Text]:
    """Those that nearly repeat an earlier one. Versions and excerpts of one story may overlap, but not be the same."""

    def may_overlap(first: int, second: int) -> bool:
        return texts[first].story == texts[second].story and tokens(texts[first].body) != tokens(texts[second].body)

    return [texts[index] for index in overlap.duplicates((text.body for text in texts), may_overlap)]


def fitting_recipe(humans: Sequence[Text], kind: Kind, language: str, opening_words: int) -> Recipe:
    """The kind's default recipe. That of news gets a lower floor where the articles are shorter than the paper's."""
    if kind.as_written:
        return replace(default_recipe(kind), opening_words=opening_words)
    recipe = Recipe(min_words=0, opening_words=opening_words)
    prepared = (prepare_one(text, recipe, language) for text in humans)
    lengths = sorted(count_words(text.body) for text in prepared if not text.left_out)
    short = lengths[len(lengths) // 10] if lengths else Recipe.min_words
    return replace(recipe, min_words=Recipe.min_words if short >= Recipe.min_words else short * 3 // 4)


def _usable(texts: Sequence[Text]) -> list[Text]:
    return [text for text in texts if text.body and not text.left_out]


def _mark_shared_openings(texts: Sequence[Text]) -> None:
    """A machine text from a file that starts with its story's opening went on from it."""
    openings = {text.story: text.body[: text.given] for text in texts if not text.is_machine}
    for text in texts:
        opening = openings.get(text.story, "")
        if text.is_machine and not text.way and text.body.startswith(opening) and len(text.body) > len(opening):
            text.given = len(opening)


def _leave_out_stale(texts: Sequence[Text]) -> None:
    """Machine texts that show human words which their story no longer has. Generating writes them again."""
    showing = [text for text in _usable(texts) if text.continues and text.boundary]
    stories = {text.story for text in showing}
    humans: dict[str, list[str]] = defaultdict(list)
    for text in texts:
        if text.story in stories and not text.is_machine:
            humans[text.story] += [_words_of(text.original), _words_of(text.body)]
    for text in showing:
        forms = (_words_of(text.continues), _words_of(text.body[: text.boundary]))
        if text.story in humans and not any(form in human for form in forms for human in humans[text.story]):
            text.left_out = LeftOut.STALE


def _words_of(text: str) -> str:
    return f" {' '.join(tokens(text))} "


def _match_lengths(texts: list[Text], recipe: Recipe, language: str) -> None:
    """Cut each source's texts, rank by rank, to the lengths of the source with the shortest ones."""
    by_source: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for index, text in enumerate(texts):
        if text.body and not text.left_out:
            by_source[text.source].append((count_words(text.body), index))
    ranked = [sorted(group) for group in by_source.values()]
    model = min(ranked, key=lambda group: sum(words for words, _ in group) / len(group), default=[])
    for group in ranked:
        for rank, (words, index) in enumerate(group):
            text, aim = texts[index], model[rank * len(model) // len(group)][0]
            if words > aim and (Fix.LENGTHS in recipe.fixes or not text.unedited):
                shorter = units.cut(text.body, recipe.text_kind, language, recipe.min_words, words, aim)
                texts[index] = with_body(text, shorter or text.body)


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
