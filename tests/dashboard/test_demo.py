import pytest

from dashboard.demo import has_unwritten_stories
from tests.making import article_rows, command, make_pool
from whowrote.articles.text.recipe import LeftOut

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_articles_say_whether_the_demo_has_more_to_write(endpoint):
    pool = make_pool(article_rows(4, (), words=220))
    assert has_unwritten_stories(pool)

    command("generate", "pool", "--model", "mock", "--base-url", endpoint.url, "--prompt", "opening")
    pool.jobs.all().delete()
    pool.refresh_from_db()
    last = pool.articles.filter(pk=pool.articles.last().pk)
    last.update(left_out=LeftOut.FAILED)
    assert not has_unwritten_stories(pool)

    last.delete()
    assert has_unwritten_stories(pool)
