"""The API back end against a real OpenAI-compatible server: `transformers serve`, on loopback."""

import subprocess
import sys
from pathlib import Path

import pytest

from generation.backends import Request, Sampling
from generation.backends.api import ApiBackend
from tests.conftest import SMALL_MODEL
from tests.making import article_rows, command, make_pool
from tests.sites.running import kill_tree
from tests.sites.services import free_port, listens, wait_for
from whowrote.articles.models import Article
from whowrote.endpoints.client import Endpoint

pytestmark = pytest.mark.model
CHAT_MODEL = f"{SMALL_MODEL}-Instruct"


@pytest.fixture(scope="module")
def url():
    port, program = free_port(), Path(sys.executable).with_name("transformers")
    server = subprocess.Popen([program, "serve", "--host", "127.0.0.1", "--port", str(port)])
    try:
        wait_for(lambda: listens(port))
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        kill_tree(server)


@pytest.mark.django_db(transaction=True)
def test_articles_come_with_the_model_that_answered_and_its_token_use(url):
    make_pool(article_rows(2, ()))
    command("prepare", "pool", "--min-words", 5, "--max-words", 40)
    said = command("generate", "pool", "--model", CHAT_MODEL, "--base-url", url, "--max-tokens", 70)
    assert "wrote 2 of 2 articles" in said
    for made in Article.objects.exclude(source="human"):
        assert 5 <= made.words <= 40
        assert made.provenance["model"].startswith(CHAT_MODEL)
        assert 0 < made.provenance["completion_tokens"] <= 70


def test_a_reply_that_meets_the_token_limit_is_known_to_be_cut_off(url):
    backend = ApiBackend(Endpoint(url, CHAT_MODEL))
    ((_, reply),) = backend.write([Request("Write a long story about a harbour.", 1)], Sampling(5), lambda done: None)
    assert (reply.finish, reply.completion_tokens) == ("length", 5)
