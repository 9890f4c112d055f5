"""Bringing the versions of a story together."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from django.db import transaction

from whowrote.articles.models import Pool
from whowrote.articles.text.recipe import Text
from whowrote.articles.text.versions import recognised_stories


def join_versions(pool: Pool) -> int:
    """Put each machine article that lies apart from its human article into that one's story, and count them."""
    stories = recognised_stories(pool.articles.texts())
    with transaction.atomic():
        for key, story in stories.items():
            pool.articles.filter(key=key).update(story=story)
    return len(stories)


def inherited_attributes(texts: Iterable[Text], new: Collection[str]) -> dict[str, dict[str, str]]:
    """By id, all attributes of each machine text that lacks some of its story's.

    Either it or its human text is among the `new` ids, since what was removed by hand is not to come back.
    """
    humans, machines = defaultdict(list), []
    for text in texts:
        if text.is_machine:
            machines.append(text)
        else:
            humans[text.story].append(text)

    inherited = {}
    for text in machines:
        first, *others = humans.get(text.story) or [Text()]
        shared = {
            name: value
            for name, value in first.attributes.items()
            if all(other.attributes.get(name, value) == value for other in others)
        }
        if (text.key in new or first.key in new) and shared.keys() - text.attributes.keys():
            inherited[text.key] = shared | text.attributes
    return inherited


def store_attributes(pool: Pool, attributes: Mapping[str, Mapping[str, str]]) -> None:
    with transaction.atomic():
        for key, own in attributes.items():
            pool.articles.filter(key=key).update(attributes=own)
