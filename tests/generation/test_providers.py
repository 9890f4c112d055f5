"""Generating through each provider's stand-in."""

import itertools
import re
import threading
import time

import pytest
from django.core.management import CommandError
from django.db import connection

from generation import budget
from generation.backends import Example, Request, Sampling
from generation.backends.api import ApiBackend
from generation.options import GenerationOptions
from generation.planning import Plan
from generation.runs import single_runs, start_generation
from tests import providers
from tests.endpoints import article, completion, failure
from tests.making import article_rows, command, finish, make_pool
from tests.sites.services import wait_for
from whowrote.articles.models import Article, Generator
from whowrote.endpoints import client
from whowrote.jobs.models import Job
from whowrote.jobs.queue import cancel_job

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def pool():
    return make_pool(article_rows(12, (), words=220))


@pytest.fixture
def generate(endpoint):
    def run(*options, model="mock"):
        return command("generate", "pool", "--model", model, "--base-url", endpoint.url, *options)

    return run


@pytest.fixture
def paid():
    """The requests that reached the model."""
    return []


@pytest.fixture
def model(paid):
    return lambda request: paid.append(request) or article(request)


def machines():
    return Article.objects.usable().exclude(source="human")


def sources():
    return {generator.source: generator.articles.usable().count() for generator in Generator.objects.all()}


class TestRejectedParameters:
    def test_gemini_writes_without_them_and_the_record_says_so(self, generate, endpoint, model, paid):
        endpoint.answer = providers.gemini(model)
        said = generate("--temperature", 0.7, "--frequency-penalty", 0.2, "--presence-penalty", 0.3)

        assert "did not take frequency penalty 0.2 or presence penalty 0.3 or a seed" in said
        assert (sources(), len(paid), len(endpoint.requests)) == ({"mock": 12}, 12, 14)
        assert Generator.objects.get().applied == {"temperature": 0.7, "top_p": 1}
        for made in machines():
            assert made.provenance["seed"] is None
            assert made.provenance["applied"].keys() == {"temperature", "top_p", "max_tokens"}

    def test_a_seed_alone_is_mentioned_too(self, generate, endpoint):
        endpoint.answer = providers.gemini(article)
        assert "The endpoint did not take a seed." in generate()

    def test_mistral_gets_its_own_names_and_its_reasoning_is_left_out(self, generate, endpoint, model, paid):
        endpoint.answer = providers.mistral(model)
        assert "did not take" not in generate("--max-tokens", 500)
        assert {request["random_seed"] for request in paid} == {made.provenance["seed"] for made in machines()}
        assert [request["max_tokens"] for request in paid] == [500] * 12
        assert not machines().filter(original__contains="Hm.").exists()

    def test_a_temperature_over_the_limit_comes_down_to_it(self, generate, endpoint, model, paid):
        endpoint.answer = providers.mistral(model)
        assert "temperature 2 (it used 1.5)" in generate("--temperature", 2)
        assert {request["temperature"] for request in paid} == {1.5}

    def test_a_token_limit_that_is_too_high_is_lowered_and_never_left_out(self, generate, endpoint, model, paid):
        too_large = failure(400, message="max_tokens is too large. This model supports at most 4096 completion tokens.")
        endpoint.answer = lambda request: too_large if request.get("max_tokens", 0) > 4096 else model(request)
        generate("--max-tokens", 5000)
        assert {made.provenance["applied"]["max_tokens"] for made in machines()} == {3750}

    def test_one_that_cannot_be_told_from_the_error_stops_the_run_at_once(self, generate, endpoint):
        endpoint.answer = lambda request: failure(400, message="mock is not a valid model ID")
        with pytest.raises(CommandError, match="not a valid model ID"):
            generate()
        assert len(endpoint.requests) == 2


class TestSettingsThatAreIgnoredInSilence:
    def test_ollama_keeps_to_the_token_limit(self, generate, endpoint):
        limits = []
        endpoint.answer = providers.ollama(article, limits)
        generate("--max-tokens", 400)
        assert limits == [400] * 12

    def test_vllm_fills_nothing_in(self, generate, endpoint):
        sampled = []
        endpoint.answer, endpoint.listing = providers.vllm(article, sampled), lambda: providers.VLLM_LISTING
        generate("--top-p", 0.9)
        assert sampled == [{"temperature": 1, "top_p": 0.9, "top_k": -1, "min_p": 0, "repetition_penalty": 1}] * 12

    def test_anthropic_is_not_said_to_take_penalties_a_seed_or_a_high_temperature(self, generate):
        said = generate("--temperature", 1.5, "--frequency-penalty", 0.2, model="claude-x")
        assert "did not take temperature 1.5 (it used 1) or frequency penalty 0.2 or a seed" in said
        assert Generator.objects.get().applied == {"temperature": 1}

    def test_openrouter_is_held_to_the_parameters_in_its_list(self, generate, endpoint):
        endpoint.listing = lambda: (200, {"data": [{"id": "mock", "supported_parameters": ["max_tokens", "seed"]}]})
        assert "did not take temperature 0.5" in generate("--temperature", 0.5)
        assert Generator.objects.get().applied == {"seed": 0}


class TestOneSourceForOneSampling:
    def test_temperatures_that_are_capped_alike_are_paid_for_once(self, generate, endpoint):
        said = generate("--temperature", 0.5, "--temperature", 1, "--temperature", 1.5, model="claude-x")
        assert "same sampling there as claude-x t=1, so they are one source" in said
        assert (sources(), len(endpoint.requests)) == ({"claude-x t=0.5": 12, "claude-x t=1": 12}, 24)

    def test_penalties_that_are_ignored_make_no_second_source(self, generate, endpoint):
        generate(model="claude-x")
        generate("--presence-penalty", 1, model="claude-x")
        assert (sources(), len(endpoint.requests)) == ({"claude-x": 12}, 12)

    def test_no_source_is_named_for_a_temperature_that_was_refused(self, generate, endpoint, model, paid):
        endpoint.answer = providers.openai_reasoning(model, reasoning=100)
        for _ in range(2):
            generate("--temperature", 0.5, "--temperature", 0.9)
        assert (sources(), len(paid)) == ({"mock": 12}, 12)
        assert "temperature" not in Generator.objects.get().applied

    def test_a_run_that_comes_to_the_same_writes_what_is_missing(self, generate, endpoint):
        with pytest.raises(CommandError, match="Stopped at the cap"):
            generate("--temperature", 1.5, "--token-cap", 500, "--concurrency", 1, model="claude-x")
        generate("--temperature", 2, model="claude-x")
        assert (sources(), len(endpoint.requests)) == ({"claude-x": 12}, 12)

    def test_of_two_jobs_at_once_only_one_spends(self, pool, endpoint):
        options = GenerationOptions(("claude-x",), endpoint.url, temperature=(1.5, 2))
        first, second = (start_generation(pool, run) for run in single_runs(options))
        endpoint.answer = lambda request: (len(endpoint.requests) == 1 and finish(second) and None) or article(request)
        finish(first)
        second.refresh_from_db()
        assert "Another job is writing claude-x" in second.message
        assert (sources(), len(endpoint.requests)) == ({"claude-x": 12}, 12)

    def test_a_source_does_not_go_on_with_other_sampling(self, generate, endpoint):
        later = providers.openai_reasoning(article, reasoning=100)
        endpoint.answer = lambda request: article(request) if len(endpoint.requests) < 4 else later(request)
        with pytest.raises(CommandError, match=r"did not take temperature 0.5.*another source name"):
            generate("--temperature", 0.5, "--concurrency", 1)
        assert sources() == {"mock": 3}

    def test_a_generator_without_a_record_of_what_applied_goes_on_as_it_began(self, generate, endpoint):
        with pytest.raises(CommandError, match="Stopped at the cap"):
            generate("--token-cap", 500, "--concurrency", 1)
        stored = {"model": "mock", "base_url": endpoint.url, "prompt": "headline", "template": "", "seed": 0}
        stored |= dict.fromkeys(["temperature", "top_p", "frequency_penalty", "presence_penalty", "max_tokens"])
        Generator.objects.update(settings=stored | {"unedited": False}, applied=None)

        generate()
        assert (sources(), len(endpoint.requests)) == ({"mock": 12}, 12)
        assert "temperature" not in endpoint.requests[-1]


class TestReasoning:
    @pytest.mark.parametrize(("reasoning", "wasted"), [(1400, 1), (9000, 2)])
    def test_it_gets_room_even_with_one_attempt(self, generate, endpoint, reasoning, wasted):
        endpoint.answer = providers.openai_reasoning(article, reasoning)
        assert "wrote 12 of 12" in generate("--attempts", 1)
        rejected = 2
        assert len(endpoint.requests) == rejected + wasted + 12

    def test_an_effort_is_sent_and_gives_room_from_the_start(self, generate, endpoint):
        endpoint.answer = providers.openai_reasoning(article)
        generate("--reasoning-effort", "low")
        assert [made.provenance["applied"]["reasoning_effort"] for made in machines()] == ["low"] * 12
        assert {made.provenance["attempts"] for made in machines()} == {1}

    @pytest.mark.parametrize(("reasoning", "options"), [(1400, ["--max-tokens", 400]), (50_000, [])])
    def test_a_model_that_never_gets_to_its_answer_is_stopped_early(self, generate, endpoint, reasoning, options):
        endpoint.answer = providers.openai_reasoning(article, reasoning)
        with pytest.raises(CommandError, match=r"nothing usable.*Reasoning took all.*8 not tried"):
            generate(*options)
        rejected = 2
        assert (len(endpoint.requests), Article.objects.usable().count()) == (rejected + 4, 12)

    def test_any_model_that_writes_nothing_usable_is_stopped_early(self, generate, endpoint):
        endpoint.answer = lambda request: completion("I'm sorry, but I can't write fake news.")
        with pytest.raises(CommandError, match="8 refused"):
            generate()
        assert len(endpoint.requests) == 8

    def test_the_estimate_counts_it(self, generate, pool, endpoint):
        plan = Plan(pool, GenerationOptions(("mock",), endpoint.url))
        without = budget.estimate(plan, plan.orders())
        endpoint.answer = providers.openai_reasoning(article, 2000)
        assert f"about {without + 12 * 2000:,} tokens" in generate("--try")

        plan = Plan(pool, GenerationOptions(("mock",), endpoint.url, reasoning_effort="low"))
        assert budget.estimate(plan, plan.orders()) == without + 12 * 1400


class TestOneArticleFails:
    @pytest.mark.parametrize("words", [*providers.FLAGS, *providers.BROKEN])
    def test_by_name_and_with_the_providers_words(self, generate, endpoint, researcher, words):
        def trouble():
            return providers.FLAGS.get(words) or providers.BROKEN[words]()

        endpoint.answer = lambda request: trouble() if "number 0" in str(request) else article(request)
        for _ in range(2):
            said = generate()
            assert "wrote 11 of 12" in said
            assert "For test0-0-human: The endpoint" in said
            assert words in said
        assert "(test0-0-human)" in researcher.get(Job.objects.first().get_absolute_url()).text

    @pytest.mark.parametrize("trouble", [providers.FLAGS["violence"], providers.BROKEN["prompt is too long"]()])
    def test_many_do_not_stop_a_run_or_its_resumption(self, generate, endpoint, trouble):
        endpoint.answer = lambda request: trouble if re.search("number [1-9]", str(request)) else article(request)
        for _ in range(2):
            assert "wrote 1 of 12" in generate()


class TestWaiting:
    def test_a_quota_of_a_minute_is_waited_out(self, generate, endpoint):
        def limited(request):
            return providers.gemini_quota("Minute", 0.2) if 3 < len(endpoint.requests) < 14 else article(request)

        endpoint.answer = limited
        began = time.monotonic()
        assert "wrote 12 of 12" in generate("--concurrency", 1)
        assert time.monotonic() - began > 10 * 0.2

    def test_a_quota_of_a_day_is_not(self, generate, endpoint):
        endpoint.answer = lambda request: providers.gemini_quota("Day", 36)
        with pytest.raises(CommandError, match="Resume tomorrow"):
            generate()
        assert len(endpoint.requests) == 1

    def test_nor_is_one_that_never_comes_back(self, generate, endpoint, monkeypatch):
        monkeypatch.setattr(client, "QUOTA_PATIENCE", 0.5)
        endpoint.answer = lambda request: providers.gemini_quota("Minute", 0.1)
        with pytest.raises(CommandError, match="resume later"):
            generate()

    def test_the_job_says_that_it_waits_and_can_be_cancelled(self, pool, endpoint):
        endpoint.answer = lambda request: providers.gemini_quota("Minute", 55)
        job = start_generation(pool, next(single_runs(GenerationOptions(("mock",), endpoint.url))))
        worker = threading.Thread(target=lambda: (finish(job), connection.close()), daemon=True)
        worker.start()
        wait_for(lambda: "for the endpoint's quota" in Job.objects.get().message)
        cancel_job(job)
        worker.join(10)
        assert (worker.is_alive(), len(endpoint.requests)) == (False, 1)

    def test_the_time_out_covers_a_reply_that_drips(self, generate, endpoint):
        count = itertools.count()
        endpoint.answer = lambda request: providers.dripping(article(request), 30 if next(count) == 0 else 0)
        began = time.monotonic()
        assert "wrote 12 of 12" in generate("--timeout", 2)
        assert (time.monotonic() - began < 25, len(endpoint.requests)) == (True, 13)


class TestSystemPromptAndExamples:
    REQUEST = Request("Third?", 1, system="Be brief.", examples=(Example("First?", "One."), Example("Second?", "Two.")))

    def sent(self, endpoint):
        list(ApiBackend(client.Endpoint(endpoint.url, "mock")).write([self.REQUEST], Sampling(300), lambda done: None))
        return [f"{message['role']}: {message['content']}" for message in endpoint.requests[-1]["messages"]]

    def test_they_are_chat_messages(self, endpoint):
        turns = ["user: First?", "assistant: One.", "user: Second?", "assistant: Two.", "user: Third?"]
        assert self.sent(endpoint) == ["system: Be brief.", *turns]

    def test_without_a_system_role_the_first_message_opens_with_it(self, endpoint):
        refusal = failure(400, message="Developer instruction is not enabled for models/gemma-3-27b-it")
        endpoint.answer = lambda request: refusal if request["messages"][0]["role"] == "system" else article(request)
        assert self.sent(endpoint)[0] == "user: Be brief.\n\nFirst?"
