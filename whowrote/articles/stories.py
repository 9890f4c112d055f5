"""Stories for articles that came without one."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction

from whowrote.articles.models import Pool
from whowrote.articles.text.recipe import Text
from whowrote.articles.text.versions import find_versions


def recognised_stories(texts: Sequence[Text]) -> dict[str, str]:
    """By id, the story of each machine text that had none. An id that stands in for a story, alone, is none."""
    sizes = Counter(text.story for text in texts)
    alone = [text for text in texts if text.is_machine and text.story == text.key and sizes[text.story] == 1]
    humans = [text for text in texts if not text.is_machine]
    return {match.machine.key: match.human.story for match in find_versions(alone, humans)}


def join_versions(pool: Pool) -> int:
    """Put each machine article that has no story into that of its human article, and count them."""
    stories = recognised_stories(pool.articles.texts())
    with transaction.atomic():
        for key, story in stories.items():
            pool.articles.filter(key=key, story=key).update(story=story)
    return len(stories)
