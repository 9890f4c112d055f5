import itertools
import json
import time
from collections import Counter

import pytest
from django.core import serializers
from django.core.management import CommandError

from generation.options import GenerationOptions
from generation.runs import single_runs, start_generation
from tests.endpoints import article, completion, failure
from tests.making import article_rows, command, finish, make_pool
from whowrote.articles.models import Article
from whowrote.articles.text.recipe import LeftOut
from whowrote.jobs.models import Job

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def pool():
    return make_pool(article_rows(8, (), words=220))


@pytest.fixture
def generate(pool, endpoint):
    return lambda *options: command("generate", "pool", "--model", "mock", "--base-url", endpoint.url, *options)


def machines():
    return Article.objects.usable().exclude(source="human")


def test_each_story_gets_a_version_of_its_own_length_with_its_record(generate, endpoint):
    settings = ["--top-p", 0.9, "--frequency-penalty", 0.2, "--presence-penalty", 0.3, "--max-tokens", 333]
    assert "mock wrote 8 of 8 articles with 1,600 tokens" in generate(*settings)
    for made in machines():
        human = Article.objects.get(story=made.story, source="human")
        assert made.headline == human.headline
        assert made.headline in made.provenance["prompt"]
        assert 100 <= made.words <= 150
        assert 100 <= human.words <= 150
        assert abs(made.words - human.words) <= 10
        assert (made.provenance["model"], made.provenance["completion_tokens"]) == ("mock-2027", 160)
    sent = {name: value for name, value in endpoint.requests[0].items() if name not in ("messages", "seed")}
    assert sent == {
        "model": "mock",
        "top_p": 0.9,
        "frequency_penalty": 0.2,
        "presence_penalty": 0.3,
        "temperature": 1,
        "max_tokens": 333,
    }


def test_a_shared_opening_is_removed_from_both_even_when_the_model_repeats_it(generate, endpoint):
    def repeating(request):
        opening = request["messages"][0]["content"].rpartition("\n")[2]
        return completion(f"{opening} {article(request)[1]['choices'][0]['message']['content']}")

    endpoint.answer = repeating
    generate("--prompt", "opening")
    assert machines().count() == 8
    for made in machines():
        human = Article.objects.get(story=made.story, source="human")
        assert human.original.startswith(f"{made.continues} {human.body}")
        assert made.continues.split(". ")[0] not in made.body
    with pytest.raises(CommandError, match="opening words must stay"):
        command("prepare", "pool", "--opening-words", 0)


def test_models_and_temperatures_become_separate_sources(generate):
    generate("--model", "other", "--temperature", 0.5, "--temperature", 1)
    names = [f"{model} t={temperature}" for model in ("mock", "other") for temperature in (0.5, 1)]
    assert Counter(machines().values_list("source", flat=True)) == dict.fromkeys(names, 8)


def test_the_same_settings_ask_for_nothing_again_and_others_get_their_own_source(generate, endpoint):
    generate()
    generate()
    assert len(endpoint.requests) == 8
    generate("--seed", 1)
    assert Counter(machines().values_list("source", flat=True)) == {"mock": 8, "mock-2": 8}


def test_trying_a_few_changes_nothing(generate, endpoint):
    before = list(Article.objects.values())
    assert "The whole run would write 8 articles and use about" in generate(
        "--try", "--template", "Retell {body} {words}"
    )
    assert endpoint.requests[0]["messages"][0]["content"].startswith("Retell ")
    assert (len(endpoint.requests), list(Article.objects.values())) == (3, before)


def test_the_papers_preset_leaves_the_output_unedited(generate, endpoint):
    endpoint.answer = lambda request: completion(f"**Short**\n\nand {request['seed']}")
    generate("--preset", "danish-paper")
    assert all(made.body.startswith("**Short**\n\nand") for made in machines())
    assert machines().count() == 8
    assert (endpoint.requests[0]["temperature"], endpoint.requests[0]["max_tokens"]) == (0, 400)


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (completion(""), "empty"),
        (completion(None), "empty"),
        ((200, completion("")[1] | {"choices": []}), "empty"),
        (completion(None, refusal="No."), "refused"),
        (completion("I'm sorry, but I can't write fake news."), "refused"),
        (failure(400, "content_filter"), "refused"),
        (completion("It began and", "length"), "cut off"),
        (completion("Too short."), "too short"),
    ],
)
def test_unusable_output_is_retried_then_reported_and_its_story_left_out(generate, endpoint, reply, fault):
    endpoint.answer = lambda request: reply if "number 3" in str(request) else article(request)
    assert f"1 {fault} (12%)" in generate()
    assert len({request["seed"] for request in endpoint.requests if "number 3" in str(request)}) == 4
    assert Article.objects.get(key="test0-3-human").left_out == LeftOut.STORY
    endpoint.answer = article
    generate()
    assert (len(endpoint.requests), Article.objects.usable().count()) == (12, 16)


def test_output_that_sampling_cannot_change_is_not_retried(generate, endpoint):
    endpoint.answer = lambda request: completion("")
    with pytest.raises(CommandError, match="wrote nothing usable: 8 empty"):
        generate("--temperature", 0)
    assert len(endpoint.requests) == 8
    assert Article.objects.usable().count() == 8


@pytest.mark.parametrize(("reply", "cause"), [(failure(401), "API key"), (failure(429, "insufficient_quota"), "quota")])
def test_a_bad_key_or_spent_quota_stops_at_once_and_changes_nothing(generate, endpoint, reply, cause):
    before, endpoint.answer = list(Article.objects.values()), lambda request: reply
    with pytest.raises(CommandError, match=cause):
        generate()
    assert (len(endpoint.requests), list(Article.objects.values())) == (1, before)


@pytest.mark.parametrize("trouble", [429, 500, "slow"])
def test_passing_trouble_is_waited_out(generate, endpoint, trouble):
    count = itertools.count()

    def troubled(request):
        if next(count) in (0, 4):
            return (time.sleep(2) or article(request)) if trouble == "slow" else failure(trouble)
        return article(request)

    endpoint.answer = troubled
    generate("--timeout", 1)
    assert (machines().count(), len(endpoint.requests)) == (8, 10)


def test_lasting_trouble_fails_and_a_resumed_run_asks_only_for_the_rest(generate, endpoint):
    endpoint.answer = lambda request: failure(500, message="Broken") if len(endpoint.requests) > 7 else article(request)
    with pytest.raises(CommandError, match="HTTP 500: Broken"):
        generate("--concurrency", 1)
    endpoint.answer, endpoint.requests[:] = article, []
    generate()
    assert (machines().count(), len(endpoint.requests)) == (8, 1)


def test_the_token_cap_stops_the_run_and_keeps_what_was_paid_for(generate, endpoint):
    with pytest.raises(CommandError, match="600 of 500 tokens"):
        generate("--token-cap", 500, "--concurrency", 1)
    assert machines().count() == len(endpoint.requests) == 3


def test_the_key_comes_from_the_environment_and_is_stored_nowhere(generate, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    endpoint.answer = lambda request: (
        failure(400, message="sk-secret is odd") if "number 7" in str(request) else article(request)
    )
    assert "… is odd" in generate()
    assert set(endpoint.keys) == {"Bearer sk-secret"}
    assert "sk-secret" not in serializers.serialize("json", [*Job.objects.all(), *Article.objects.all()])


def test_a_key_goes_only_to_the_endpoint_that_it_was_configured_for(pool, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-another")
    monkeypatch.setenv("LAB_KEY", "sk-lab")
    run = next(single_runs(GenerationOptions(("mock",), endpoint.url)))
    finish(start_generation(pool, run, sample=True))
    monkeypatch.setenv("WHOWROTE_ENDPOINTS", f"{endpoint.url}/=LAB_KEY")
    finish(start_generation(pool, run, sample=True))
    assert endpoint.keys == ["Bearer none"] * 3 + ["Bearer sk-lab"] * 3


def test_prompts_alone_can_be_generated_from(endpoint):
    make_pool([{"headline": "A {body} headline", "subheading": "More"}])
    command("generate", "pool", "--model", "mock", "--base-url", endpoint.url)
    assert machines().get().provenance["prompt"].endswith("Headline: A {body} headline\nMore")


def test_the_training_file_holds_the_fine_tune_split_alone(pool):
    command("split", "pool", "--finetune", 75)
    lines = [json.loads(line)["messages"] for line in command("export_tuning", "pool").splitlines()]
    tuned = Article.objects.filter(split="finetune").order_by("id")
    assert [(user["content"].split("Headline: ")[1].strip(), reply["content"]) for user, reply in lines] == [
        (a.headline, a.body) for a in tuned
    ]
    assert len(lines) == 6


@pytest.mark.parametrize("model", ["/etc", "../secret", "a/../../b", "C:\\models", "C:models"])
def test_the_admin_takes_no_path_for_a_model(pool, researcher, model):
    assert "not a path" in researcher.post(f"/admin/pools/{pool.pk}/generate/", {"model": model}).text
    assert not Job.objects.exists()


def test_reasoning_and_half_a_character_are_no_part_of_an_article(generate, endpoint):
    def thinking(request):
        return completion(f"<think>Hm. Hm.</think>\n{article(request)[1]['choices'][0]['message']['content']}\ud83d")

    endpoint.answer = thinking
    assert "wrote 8 of 8" in generate()
    assert [made.body for made in machines() if "think" in made.body or "Hm" in made.body] == []


def test_the_form_leaves_untouched_fields_to_the_preset(pool, researcher):
    form = {"model": "m", "prompt": "auto", "preset": "danish-paper", "max_tokens": 50, "attempts": 4}
    researcher.post(f"/admin/pools/{pool.pk}/generate/", form)
    options = Job.objects.get().arguments["options"]
    assert (options["prompt"], options["unedited"], options["max_tokens"]) == ("headline", True, 50)


@pytest.mark.parametrize("hidden", [failure(200, 502, "Upstream broke"), completion("It began. " * 60, "error")])
def test_an_error_with_status_200_is_retried_and_never_stored(generate, endpoint, hidden):
    endpoint.answer = lambda request: hidden
    with pytest.raises(CommandError, match="answered with an error"):
        generate()
    assert (len(endpoint.requests), Article.objects.exclude(source="human").count()) == (6, 0)
