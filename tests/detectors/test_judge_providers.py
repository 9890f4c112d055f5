"""llm-judge through each provider's stand-in."""

import itertools
import math

import pytest

from detectors.runs import make_method
from tests import providers
from tests.endpoints import completion
from whowrote.errors import Refusal

TEXTS = [f"The council met on day {day}." for day in range(20)]


def model(request):
    return completion("AI 4")


@pytest.fixture
def judge(endpoint, settings, tmp_path):
    settings.CACHE = tmp_path

    def made(**options):
        return make_method("llm-judge", {"model": "mock", "base_url": endpoint.url} | options, "en", lambda *_: None)

    return made


@pytest.mark.parametrize("provider", [providers.gemini, providers.mistral, providers.openai_reasoning])
def test_each_provider_judges(judge, endpoint, provider):
    endpoint.answer = provider(model)
    assert judge().measure(TEXTS).tolist() == [4] * 20
    assert len(endpoint.requests) <= 21


@pytest.mark.parametrize(("name", "answer"), [("mock", providers.gemini(model)), ("claude-x", model)])
def test_a_seed_that_did_not_apply_is_noted(judge, endpoint, name, answer):
    endpoint.answer, method = answer, judge(model=name)
    method.measure(TEXTS)
    assert method.context.notes == ["The endpoint did not take a seed."]


def test_each_reasoning_effort_has_its_own_replies(judge, endpoint):
    endpoint.answer = model
    for effort in ("low", "high", "low"):
        judge(reasoning_effort=effort).measure(TEXTS[:1])
    assert [request["reasoning_effort"] for request in endpoint.requests] == ["low", "high"]


def test_a_model_that_never_gets_to_its_verdict_is_stopped_early(judge, endpoint):
    endpoint.answer = lambda request: completion("", "length")
    with pytest.raises(Refusal, match="answered none of the first 8"):
        judge().measure(TEXTS)
    assert len(endpoint.requests) == 8


@pytest.mark.parametrize("words", [*providers.FLAGS, *providers.BROKEN])
def test_one_text_fails_alone_with_the_providers_words(judge, endpoint, words):
    def trouble():
        return providers.FLAGS.get(words) or providers.BROKEN[words]()

    endpoint.answer = lambda request: trouble() if TEXTS[0] in str(request) else model(request)
    method = judge()
    first, *others = method.measure(TEXTS)

    assert math.isnan(first)
    assert others == [4] * 19
    (note,) = method.context.notes
    assert TEXTS[0] in note
    assert words in note


def test_a_later_run_names_a_flagged_text_without_asking_again(judge, endpoint):
    endpoint.answer = lambda request: providers.FLAGS["violence"]
    judge().measure(TEXTS[:1])
    later = judge()
    later.measure(TEXTS[:1])
    assert "violence" in later.context.notes[0]
    assert len(endpoint.requests) == 1


def test_a_quota_of_a_minute_is_waited_out(judge, endpoint):
    count = itertools.count()
    endpoint.answer = lambda request: providers.gemini_quota("Minute", 0.05) if next(count) < 10 else model(request)
    assert judge().measure(TEXTS).tolist() == [4] * 20
