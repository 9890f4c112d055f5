"""Bringing the versions of a story together."""

from django.db import transaction

from whowrote.articles.models import Pool
from whowrote.articles.text.versions import recognised_stories


def join_versions(pool: Pool) -> int:
    """Put each machine article that lies apart from its human article into that one's story, and count them."""
    stories = recognised_stories(pool.articles.texts())
    with transaction.atomic():
        for key, story in stories.items():
            pool.articles.filter(key=key).update(story=story)
    return len(stories)
