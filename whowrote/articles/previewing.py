"""What a recipe would do to a pool, worked out while the researcher waits. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from django.db.models import Count, Sum
from django.db.models.functions import Length

from whowrote.articles.models import Pool, digest_of
from whowrote.articles.text.changes import Changes, Stretch, compare
from whowrote.articles.text.preparation import as_shown, prepare
from whowrote.articles.text.recipe import Recipe, Text
from whowrote.articles.text.sentences import count_words

SAMPLE_ARTICLES = 400
SAMPLE_CHARACTERS = 500_000


@dataclass
class Usable:
    """The usable articles of one class."""

    count: int
    mean_words: float | None

    @classmethod
    def among(cls, texts: Sequence[Text], *, machine: bool) -> "Usable":
        usable = [text for text in texts if text.body and not text.left_out and text.is_machine == machine]
        return cls(len(usable), fmean(count_words(text.body) for text in usable) if usable else None)


@dataclass
class BeforeAndAfter:
    before: Text
    after: Text
    stretches: list[Stretch]


@dataclass
class Effect:
    tried: int
    total: int
    classes: list[tuple[str, Usable, Usable]]
    """Each class's name, before and after."""
    changes: Changes
    reheaded: int
    """Articles whose headline or subheading is newly hidden or shown."""
    reworded: list[BeforeAndAfter]
    left_out: list[Text]
    """An example of each reason that is newly given."""

    @property
    def is_sample(self) -> bool:
        return self.tried < self.total


def effect_of(pool: Pool, recipe: Recipe) -> Effect:
    """Exact for a small pool. Of a large one, it is the effect on a sample of whole stories."""
    before, recipe = _sample(pool), replace(recipe, fixes=tuple(pool.fixes))
    after = prepare(before, recipe, pool.language)
    changes = compare(before, after)

    old, new = ({text.key: text for text in texts} for texts in (before, after))
    left_out = {text.left_out: text for text in reversed(after) if text.left_out and not old[text.key].left_out}
    headings = zip(as_shown(after, pool.recipe), as_shown(after, recipe), strict=True)
    return Effect(
        tried=len(before),
        total=pool.articles.count(),
        classes=[
            (name, Usable.among(before, machine=machine), Usable.among(after, machine=machine))
            for name, machine in (("Human", False), ("Machine", True))
            if any(text.is_machine == machine for text in before)
        ],
        changes=changes,
        reheaded=sum(1 for now, then in headings if now != then),
        reworded=[BeforeAndAfter(old[each.key], new[each.key], each.stretches) for each in changes.examples],
        left_out=list(left_out.values()),
    )


def _sample(pool: Pool) -> list[Text]:
    """The same stories each time, so that two recipes can be compared."""
    sizes = pool.articles.values_list("story").annotate(Count("id"), characters=Sum(Length("original")))
    stories, articles, characters = [], 0, 0
    for story, own_articles, own_characters in sorted(sizes, key=lambda size: digest_of(size[0])):
        if articles >= SAMPLE_ARTICLES or characters >= SAMPLE_CHARACTERS:
            break
        stories.append(story)
        articles += own_articles
        characters += own_characters

    chosen = pool.articles.filter(story__in=stories)
    if articles > 2 * SAMPLE_ARTICLES:
        # One story holds a great many, as when a file's story column was something else.
        keys = sorted(chosen.values_list("key", flat=True), key=digest_of)
        chosen = pool.articles.filter(key__in=keys[:SAMPLE_ARTICLES])
    return chosen.texts()
