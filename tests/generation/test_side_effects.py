import random
import re
from statistics import mean

import pytest
from django.core.management import CommandError

from generation import side_effects
from generation.options import GenerationOptions
from generation.runs import single_runs, start_generation
from tests.endpoints import article, completion, failure
from tests.making import article_rows, command, finish, make_pool, prose
from whowrote.articles.models import Article, Pool
from whowrote.jobs.models import Job
from whowrote.jobs.queue import cancel_job

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def pool():
    return make_pool(article_rows(3, (), words=400) + article_rows(3, (), words=700, seed=1))


@pytest.fixture
def generate(endpoint):
    return lambda *options: command("generate", "pool", "--model", "mock", "--base-url", endpoint.url, *options)


def as_long_as_asked(request):
    """At four tokens to three words."""
    asked = int(re.search(r"about (\d+) words", str(request))[1])
    words = min(asked, request["max_tokens"] * 3 // 4)
    return completion(prose(random.Random(request["seed"]), words, True))


def human_words():
    return dict(Article.objects.usable().filter(source="human").values_list("story", "words"))


def test_a_recipe_without_a_cut_keeps_human_texts_whole_and_the_versions_match_them(pool, generate, endpoint):
    command("prepare", "pool", "--max-words", 0)
    recipe, before = Pool.objects.get().recipe, human_words()
    endpoint.answer = as_long_as_asked
    said = generate()
    assert (Pool.objects.get().recipe, human_words()) == (recipe, before)
    assert dict(Article.objects.filter(source="mock").values_list("story", "words")) == pytest.approx(before, abs=6)
    assert "leaves the human texts as they are" in said
    assert "No human article was changed" in said


def test_real_essays_lose_only_the_opening_that_was_announced(data, generate, endpoint):
    command("import_articles", "pool", data / "essays" / "articles.csv", "--kind", "news")
    command("prepare", "pool", "--max-words", 0)
    before = dict(Article.objects.usable().filter(source="human").values_list("story", "body"))
    endpoint.answer = as_long_as_asked
    said = generate()
    assert said.index("loses its opening") < said.index("mock wrote") < said.index("lost its opening")
    humans = Article.objects.usable().filter(
        source="human", story__in=Article.objects.filter(source="mock").values("story")
    )
    openings = dict(Article.objects.filter(source="mock").values_list("story", "continues"))
    assert mean(human.words for human in humans) > 300
    assert [h.key for h in humans if before[h.story].removeprefix(openings[h.story]).strip() != h.body] == []


def test_a_version_that_falls_short_is_tried_again_and_the_longest_try_is_kept_and_counted(pool, generate, endpoint):
    command("prepare", "pool", "--max-words", 0)
    lengths = iter([120] * 6 + [200] * 6 + [0] * 6 + [150] * 6)
    endpoint.answer = lambda request: completion(prose(random.Random(request["seed"]), next(lengths), True))
    assert "6 have under two thirds of their human article's words" in generate()
    assert [200 <= made.words <= 210 for made in Article.objects.usable().filter(source="mock")] == [True] * 6


def test_the_default_recipe_is_announced_everywhere_with_the_counts_that_come_true(pool, generate, researcher):
    before = mean(human_words().values())
    page, tried = researcher.get(f"/admin/pools/{pool.pk}/generate/").text, generate("--try")
    announced, done = generate().splitlines()
    counts = f"shortened: 6 of 6, from {before:.0f} to {mean(human_words().values()):.0f} words on average"
    for beforehand in (page, tried, announced):
        assert "cut to at most 150 words" in beforehand
        assert f"will be {counts}" in beforehand
    assert f"got the default recipe, with 100 to 150 words. Human articles that were {counts}" in done


def test_the_page_of_a_big_pool_gives_the_rules_without_counting(pool, researcher, monkeypatch):
    monkeypatch.setattr(side_effects, "PAGE_CHARACTERS", 100)
    page = researcher.get(f"/admin/pools/{pool.pk}/generate/").text
    assert "cut to at most 150 words" in page
    assert "Try a few to see how many" in page


def test_a_run_that_stops_tells_what_it_changed(pool, generate, endpoint):
    endpoint.answer = lambda request: article(request) if len(endpoint.requests) == 1 else failure(401)
    with pytest.raises(CommandError, match=r"API key.*were shortened: 6 of 6"):
        generate()


def test_a_cancelled_run_tells_what_it_changed_and_tells_it_again_when_it_is_done(pool, endpoint):
    job = start_generation(pool, next(single_runs(GenerationOptions(("mock",), endpoint.url, concurrency=1))))
    endpoint.answer = lambda request: (len(endpoint.requests) == 2 and cancel_job(job)) or article(request)
    assert re.match(r"Cancelled\..*were shortened: 6 of 6", finish(job).message)
    Job.objects.update(state=Job.State.QUEUED)
    assert re.match(r"mock wrote 6 of 6.*were shortened: 6 of 6", finish(job).message)


def test_a_run_of_failures_leaves_the_human_texts_as_they_were(pool, generate, endpoint):
    before, endpoint.answer = human_words(), lambda request: completion("")
    with pytest.raises(CommandError, match="nothing usable"):
        generate()
    assert (human_words(), Pool.objects.get().stored_recipe) == (before, None)


def test_a_recipe_that_is_set_while_the_model_starts_is_not_overwritten(pool, generate, endpoint):
    def preparing_first(request):
        Pool.objects.update(stored_recipe={"max_words": 0})
        return article(request)

    before, endpoint.answer = human_words(), preparing_first
    with pytest.raises(CommandError, match="changed during the run"):
        generate()
    assert human_words() == before
