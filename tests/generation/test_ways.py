"""Polishing, tasks, boundaries, attributes in templates, system prompts and examples."""

import random

import pytest
from django.core.management import CommandError

from results.report.methods import WAYS
from tests import kinds
from tests.endpoints import completion
from tests.making import article_rows, command, make_pool, make_study, prose
from tests.visitors import Visitor
from whowrote.articles.auditing import audit_pool
from whowrote.articles.models import Article
from whowrote.articles.text.recipe import Way
from whowrote.articles.text.sentences import is_finished

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def generate(endpoint):
    return lambda *options: command("generate", "pool", "--model", "mock", "--base-url", endpoint.url, *options)


def machines():
    return Article.objects.usable().exclude(source="human").order_by("pk")


def human_of(made):
    return Article.objects.get(story=made.story, source="human")


def prompt_of(request):
    return request["messages"][-1]["content"]


def with_attributes(pool, **attributes):
    for article in pool.articles.all():
        article.attributes = {name: value.format(article.key) for name, value in attributes.items()}
        article.save()


@pytest.mark.parametrize("kind", ["prose", "news"])
def test_a_polished_text_is_no_copy_unless_it_is_unchanged(generate, endpoint, kind):
    pool = make_pool(article_rows(6, (), words=120), kind=kind)
    endpoint.answer = lambda request: completion(prompt_of(request).partition("\n\n")[2])
    with pytest.raises(CommandError, match="6 unchanged"):
        generate("--prompt", "polish")

    endpoint.answer = lambda request: completion("Indeed " + prompt_of(request).partition("\n\n")[2])
    generate("--prompt", "polish")
    assert machines().count() == 6
    assert audit_pool(pool).leaks == []


def test_a_task_in_a_column_is_answered_without_being_asked_for(generate, endpoint):
    with_attributes(make_pool(kinds.rows_of("prose", 3), kind="prose"), Question="What about {}?")
    generate()
    for made in machines():
        assert made.provenance["prompt"].startswith(f"What about {human_of(made).key}?\n\nAnswer with a text")
        assert made.attributes == human_of(made).attributes
    with pytest.raises(CommandError, match=r"no attribute “topic”\. There are: Question"):
        generate("--task-column", "topic")


def test_a_template_takes_attributes_and_leaves_other_braces(generate, endpoint):
    with_attributes(make_pool(kinds.rows_of("prose", 1), kind="prose"), **{"school year": "{{body}} 9"})
    generate("--template", 'As in year {school year}, in {layout}, like {"a": 1}')
    assert prompt_of(endpoint.requests[0]).startswith("As in year {body} 9, in ")
    assert prompt_of(endpoint.requests[0]).endswith(' paragraphs, like {"a": 1}')
    with pytest.raises(CommandError, match=r"\{genre\}, which is not a field.*\{school year\}"):
        generate("--template", "{genre}")


@pytest.mark.parametrize("kind", ["prose", "news"])
def test_the_machine_takes_over_after_whole_sentences_at_a_seeded_place(generate, endpoint, kind):
    pool = make_pool(article_rows(40, (), words=130), kind=kind)
    said = generate("--prompt", "boundary")
    never = 40 - machines().count()
    assert 0 < never < 10
    assert f"stay human to the end, by lot or because they have one sentence: {never}." in said
    assert pool.articles.usable().filter(source="human").count() == 40

    places = {}
    for made in machines():
        human, part = human_of(made), made.body[: made.boundary]
        assert human.body.startswith(part)
        assert is_finished(part)
        assert not human.body.startswith(made.body[: made.boundary + 40])
        assert made.given == 0
        assert abs(made.words - human.words) <= 10
        places[made.story] = made.boundary
    assert len({made.body[: made.boundary].count(".") for made in machines()}) > 6

    generate("--prompt", "boundary", "--name", "again", "--temperature", 0.5)
    assert {made.story: made.boundary for made in machines().filter(source="again")} == places
    generate("--prompt", "boundary", "--name", "other", "--seed", 1)
    assert {made.story: made.boundary for made in machines().filter(source="other")} != places


def test_a_boundary_stays_between_the_same_words_when_the_recipe_changes(generate):
    make_pool(article_rows(10, (), words=130), kind="prose")
    generate("--prompt", "boundary")
    machine_parts = {made.key: made.body[made.boundary :] for made in machines()}
    command("prepare", "pool", "--lower-case", "--opening-words", 1, "--no-mark-opening")
    assert {made.key: made.body[made.boundary :] for made in machines()} == {
        key: part.lower() for key, part in machine_parts.items()
    }


def test_examples_come_from_outside_the_test_split_and_never_from_the_story_itself(generate, endpoint):
    pool = make_pool(article_rows(4, (), words=60), kind="prose")
    with pytest.raises(CommandError, match="outside the test split, and pool has 0"):
        generate("--examples", 2)

    make_pool(article_rows(3, (), words=60, split="train", seed=1), kind="prose")
    training = set(pool.articles.filter(split="train").values_list("body", flat=True))
    generate("--examples", 2, "--system", "You write for a parish paper.")
    assert machines().count() == 7
    for made in machines():
        (request,) = (each for each in endpoint.requests if each["seed"] == made.provenance["seed"])
        roles = [message["role"] for message in request["messages"]]
        assert roles == ["system", "user", "assistant", "user", "assistant", "user"]
        shown = {message["content"] for message in request["messages"] if message["role"] == "assistant"}
        assert shown <= training - {human_of(made).body}


def test_an_example_that_comes_back_is_a_copy(generate, endpoint):
    make_pool(article_rows(1, (), words=60), kind="prose")
    make_pool(article_rows(2, (), words=60, split="finetune", seed=1), kind="prose")
    endpoint.answer = lambda request: completion(request["messages"][1]["content"] + prose(random.Random(1), 9))
    with pytest.raises(CommandError, match="1 copied"):
        generate("--examples", 1)


def test_each_saved_prompt_writes_a_source_of_its_own(generate, endpoint, researcher):
    pool = make_pool(article_rows(2, (), words=60), kind="prose")
    endpoint.answer = lambda request: completion(prose(random.Random(prompt_of(request))))
    generate("--template", "As a pupil: {headline}", "--save-as", "pupil")
    generate("--template", "{headline}", "--system", "You are an expert.", "--save-as", "expert", "--try")
    assert "Saved prompt: expert" in researcher.get(f"/admin/pools/{pool.pk}/generate/").text

    endpoint.requests.clear()
    generate("--saved", "pupil", "--saved", "expert")
    assert sorted(machines().values_list("source", flat=True)) == ["mock expert"] * 2 + ["mock pupil"] * 2
    assert {request["messages"][0]["content"] for request in endpoint.requests} == {"You are an expert."}

    generate("--template", "As a child: {headline}", "--save-as", "pupil")
    assert machines().filter(source="mock pupil-2").count() == 2
    with pytest.raises(CommandError, match=r"no saved prompt “poet”\. There are: expert, pupil"):
        generate("--saved", "poet")
    with pytest.raises(CommandError, match="not a field"):
        generate("--template", "{mood}", "--save-as", "pupil")
    assert pool.saved_prompts.get(name="pupil").parts["template"] == "As a child: {headline}"


@pytest.mark.parametrize("way", Way)
def test_the_report_says_how_the_texts_were_written(generate, way, tmp_path):
    pool = make_pool(article_rows(8, (), words=60), kind="prose")
    generate("--prompt", way, "--system", "Be brief.")
    make_study(pool)
    Visitor("/s/study/").finish(answer="human")
    command("report", "study", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert f"{WAYS[way]}, given the system prompt “Be brief.”" in report
    assert ("marked as given" in report) == (way is Way.OPENING)
