import pytest

from tests.making import article_rows, command, make_pool
from whowrote.jobs.queue import cancel_job, create_job

pytestmark = pytest.mark.django_db


def stories_in(pool, split):
    return set(pool.articles.filter(split=split).values_list("story", flat=True))


def test_a_story_that_a_generator_has_read_stays_in_the_fine_tune_split():
    pool = make_pool(article_rows(20, words=10))
    command("split", "pool", "--finetune", 30)
    read = stories_in(pool, "finetune")
    pool.articles.filter(split="finetune", source="human").update(tuned_on=True)
    assert "6 stories stay in the fine-tune split" in command("split", "pool", "--seed", 1)
    assert (stories_in(pool, "finetune"), stories_in(pool, "test") & read) == (read, set())


def test_a_tuning_that_was_cancelled_holds_no_story():
    pool = make_pool(article_rows(20, words=10))
    command("split", "pool", "--finetune", 30)
    cancel_job(create_job("tune", "Tune", pool))
    command("split", "pool")
    assert len(stories_in(pool, "test")) == 20
