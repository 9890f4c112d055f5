import json

import pytest
from django.contrib.messages import get_messages

from tests.making import article_rows, command, make_pool
from whowrote.articles.models import Generator, Pool
from whowrote.articles.text.recipe import LeftOut
from whowrote.errors import Refusal

ARTICLES = "/admin/articles/article/"


def save(client, article, **changes):
    form = {name: getattr(article, name) for name in ("headline", "original", "source", "story", "split")}
    return client.post(f"{ARTICLES}{article.pk}/change/", form | changes)


def state(pool):
    return list(pool.articles.order_by("id").values_list("key", "body", "left_out"))


def left_out(pool):
    return dict(pool.articles.exclude(left_out="").values_list("key", "left_out"))


@pytest.mark.parametrize(
    "matching", [("audit", "pool", "--fix"), ("prepare", "pool", "--match-lengths", "--min-words", 0)]
)
def test_saving_an_article_unchanged_changes_nothing(data, researcher, matching):
    command("import_articles", "pool", data / "awkward/unequal-lengths.csv", "--kind", "news")
    command(*matching)
    command("detect", "pool", "tfidf")
    pool = Pool.named("pool")
    before = state(pool)
    for article in pool.articles.order_by("id")[:6]:
        assert save(researcher, article).status_code == 302
        assert researcher.patch(f"/api/articles/{article.pk}/", {}, "application/json").status_code == 200
    assert state(pool) == before
    assert json.loads(command("results", "--pool", "pool", "--json"))["judges"][0]["complete"]


def test_saving_does_not_bring_back_half_a_story(researcher):
    rows = article_rows(4)
    rows[3]["body"] = rows[1]["body"]
    pool = make_pool(rows)
    command("prepare", "pool")
    expected = {rows[2]["id"]: LeftOut.STORY, rows[3]["id"]: LeftOut.DUPLICATE}
    assert left_out(pool) == expected
    save(researcher, pool.articles.get(key=rows[2]["id"]))
    assert left_out(pool) == expected


@pytest.mark.parametrize("source", ["human", "bot"])
@pytest.mark.parametrize("in_bulk", [False, True])
def test_a_story_that_loses_one_class_to_deletion_loses_the_other(researcher, source, in_bulk):
    pool = make_pool(article_rows(4))
    doomed = pool.articles.get(story="test0-1", source=source)
    if in_bulk:
        response = researcher.post(
            ARTICLES, {"action": "delete_selected", "_selected_action": doomed.pk, "post": "yes"}
        )
    else:
        response = researcher.post(f"{ARTICLES}{doomed.pk}/delete/", {"post": "yes"})
    remaining = pool.articles.get(story="test0-1")
    assert left_out(pool) == {remaining.key: LeftOut.STORY}
    assert f"Newly left out: 1, {LeftOut.STORY}." in map(str, get_messages(response.wsgi_request))
    command("prepare", "pool")
    assert left_out(pool) == {remaining.key: LeftOut.STORY}

    researcher.post(ARTICLES, {"action": "take_back", "_selected_action": remaining.pk})
    assert left_out(pool) == {}


def test_a_story_is_whole_again_with_a_new_version_and_keeps_its_others(researcher):
    rows = article_rows(4, "ab")
    pool = make_pool(rows)
    for generator, expected in (("a", {}), ("b", {"test0-0-human": LeftOut.STORY})):
        researcher.post(f"{ARTICLES}{pool.articles.get(key=f'test0-0-{generator}').pk}/delete/", {"post": "yes"})
        assert left_out(pool) == expected
    make_pool(rows)
    assert left_out(pool) == {}


def test_deleting_every_machine_article_leaves_the_human_ones_to_generate_from(researcher):
    pool = make_pool(article_rows(4))
    doomed = list(pool.articles.filter(source="bot").values_list("pk", flat=True))
    researcher.post(ARTICLES, {"action": "delete_selected", "_selected_action": doomed, "post": "yes"})
    assert pool.articles.usable().count() == 4


@pytest.mark.parametrize("typed", ["humna", "human writer", "1"])
def test_a_slip_for_human_is_no_generator(researcher, typed):
    article = make_pool(article_rows(2)).articles.first()
    assert "would be taken for a generator" in save(researcher, article, source=typed).text
    assert researcher.patch(f"/api/articles/{article.pk}/", {"source": typed}, "application/json").status_code == 400
    article.refresh_from_db()
    assert article.source == "human"


def test_another_source_is_spelled_as_the_pool_does_and_is_not_the_generators_work(researcher):
    pool = make_pool(article_rows(2, "ab"))
    pool.articles.filter(source="a").update(generator=Generator.objects.create(pool=pool, source="a", settings={}))
    article = pool.articles.filter(source="a").first()
    save(researcher, article, source="B")
    article.refresh_from_db()
    assert (article.source, article.generator) == ("b", None)


def test_a_tuned_on_story_cannot_be_edited_into_the_test(researcher):
    pool = make_pool(article_rows(2, split="finetune"))
    pool.articles.filter(source="human").update(tuned_on=True)
    assert "learnt this story" in save(researcher, pool.articles.filter(source="bot").first(), split="test").text
    assert not pool.articles.filter(split="test").exists()


def test_an_article_follows_its_new_story_into_that_split(researcher):
    pool = make_pool(article_rows(1) + article_rows(1, split="train"))
    save(researcher, pool.articles.get(key="test0-0-bot"), story="train0-0")
    assert pool.articles.get(key="test0-0-bot").split == "train"


def test_nothing_else_gets_into_a_generated_source(researcher):
    pool = make_pool(article_rows(2, "ab"))
    pool.articles.filter(source="a").update(generator=Generator.objects.create(pool=pool, source="a", settings={}))
    assert "were generated here" in save(researcher, pool.articles.filter(source="b").first(), source="A").text
    with pytest.raises(Refusal, match="were generated here"):
        make_pool(article_rows(2, "a", seed=1))
    make_pool(article_rows(2, "a", seed=1), sources={"a": "a elsewhere"})
    assert pool.articles.filter(source="a").count() == 2


def test_a_story_whose_human_article_turns_out_to_be_a_machines_is_left_out(researcher):
    pool = make_pool(article_rows(3))
    article = pool.articles.get(key="test0-0-human")
    assert "has no generator “person”" in save(researcher, article, source="person").text
    save(researcher, article, source="bot")
    assert left_out(pool) == {"test0-0-human": LeftOut.STORY, "test0-0-bot": LeftOut.STORY}
    save(researcher, article, source="human")
    assert left_out(pool) == {}
