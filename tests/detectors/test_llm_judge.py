import math
import shutil

import numpy as np
import pytest
from django.core.management import CommandError

from detectors.methods.llm_judge import QUESTION, signed_confidence
from detectors.runs import make_method
from tests.endpoints import completion, failure
from tests.making import article_rows, command, make_pool
from whowrote.errors import Refusal
from whowrote.server.file_cache import ArrayCache

TEXT = "The council met."


@pytest.fixture(autouse=True)
def _own_cache(settings, tmp_path):
    settings.CACHE = tmp_path / "cache"


@pytest.fixture
def measure(endpoint):
    def with_reply(reply):
        endpoint.answer = lambda request: reply
        method = make_method("llm-judge", {"model": "mock", "base_url": endpoint.url}, "en", lambda *progress: None)
        return method.measure([TEXT])[0]

    return with_reply


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("human 4", -4),
        ("**AI**, confidence: 2", 2),
        ("Human 4 (not AI)", -4),
        ("Human (not AI) 4", -4),
        ("not human, AI 5", 5),
        ("Not written by a human. AI-generated, 5/5", 5),
        ("AI rather than human: 3", 3),
        ("Not sure, AI 2", 2),
        ("Human or AI? Human 3", -3),
        ("Verdict: Human\nConfidence (1-5): 4", -4),
        ('{"author": "machine", "confidence": 5}', 5),
        ("4, human", -4),
        ("AI, I would say 4 out of 5", 4),
        ("human 4 - the text has 2 typos, which AI avoids", -4),
        ("AI 5\n\nA human would make 2 typos.", 5),
        ("<think>Maybe AI 5.</think>human 2", -2),
        ("Maybe AI 5. No.</think>\nhuman 2", -2),
        ("It is smooth like AI, 3 quotes are real though. So: human 4", -4),
        ("At first I thought AI 4, but the quotes are real.\n\nHuman 3", -3),
        ("It could be human 2. My final answer is AI 4.", 4),
    ],
)
def test_a_verdict_is_read_rightly(reply, verdict):
    assert signed_confidence(reply) == verdict


@pytest.mark.parametrize(
    "reply",
    [
        *("", "I cannot tell.", "human", "human 10", "AI 0", "AI 4.5", "human 3 or 4", "not human 5"),
        *("Human 3 or AI 3", "human or AI 3", "human 4\nAI 4", "<think>It looks like AI 5, but"),
        "As an AI, I cannot rate this from 1 to 5.",
    ],
)
def test_an_ambiguous_reply_is_an_abstention(reply):
    assert math.isnan(signed_confidence(reply))


@pytest.mark.parametrize(
    "reply", [failure(200, 502, "Upstream broke"), (200, {"error": "Upstream broke"}), completion("AI 5", "error")]
)
def test_an_error_with_status_200_stops_the_run_and_is_asked_again(measure, reply):
    with pytest.raises(Refusal, match=r"answered with an error: (Upstream|The model) broke"):
        measure(reply)
    assert measure(completion("human 4")) == -4


def test_a_passing_error_with_status_200_is_waited_out(endpoint):
    replies = iter([failure(200, 429), completion("", "error"), completion("AI 3")])
    endpoint.answer = lambda request: next(replies)
    method = make_method("llm-judge", {"model": "mock", "base_url": endpoint.url}, "en", lambda *progress: None)
    assert method.measure([TEXT]).tolist() == [3]


@pytest.mark.parametrize(
    "reply",
    [completion(""), completion(None), completion("Maybe AI 5, but", "length"), completion("<think>Hm.</think>")],
)
def test_an_empty_or_cut_off_reply_is_asked_again_and_never_kept(measure, endpoint, reply):
    assert math.isnan(measure(reply))
    assert len(endpoint.requests) == 3
    assert measure(completion("human 4")) == -4


@pytest.mark.parametrize("reply", [completion("I cannot tell."), failure(400, "content_filter")])
def test_a_real_abstention_is_paid_for_once(measure, reply):
    measure(reply)
    assert math.isnan(measure(completion("human 4")))


@pytest.mark.parametrize(("cached", "verdict"), [("", -4), ("Let me think about", -4), ("AI 2", 2)])
def test_an_entry_that_does_not_say_how_it_ended_counts_only_with_a_verdict(
    measure, endpoint, settings, cached, verdict
):
    cache = ArrayCache(settings.CACHE, "judge", endpoint.url, "mock", "0", QUESTION)
    cache[TEXT] = {"reply": np.array(cached), "model": np.array("mock")}
    assert measure(completion("human 4")) == verdict


@pytest.mark.django_db(transaction=True)
def test_a_saved_judge_keeps_its_calibration_and_its_model(endpoint, settings):
    make_pool(article_rows(6, words=60))
    endpoint.answer = lambda request: completion("AI 4" if "delve" in str(request) else "human 4")
    command("detect", "pool", "llm-judge", "--model", "mock", "--base-url", endpoint.url)
    before = command("apply_detector", "pool", "llm-judge", "--text", "We delve here.")

    shutil.rmtree(settings.CACHE)
    endpoint.answer = lambda request: completion("AI 4")
    assert command("apply_detector", "pool", "llm-judge", "--text", "We delve here.") == before

    endpoint.answer = lambda request: (200, completion("AI 4")[1] | {"model": "mock-2028"})
    with pytest.raises(CommandError, match=r"fitted with mock-2027, and .* now answers with mock-2028"):
        command("apply_detector", "pool", "llm-judge", "--text", "Another text.")
