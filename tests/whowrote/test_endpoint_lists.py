"""The endpoints that a form offers, and their lists of models."""

import html
import json

import pytest

from tests.endpoints import MockEndpoint, failure
from tests.making import article_rows, make_pool
from tests.providers import dripping
from whowrote.endpoints import connection

LISTING = 200, {"data": [{"id": "small"}, {"id": "large"}]}


@pytest.fixture(autouse=True)
def _set_up(endpoint, monkeypatch):
    monkeypatch.setenv("WHOWROTE_ENDPOINTS", f"{endpoint.url}=LAB_KEY")
    monkeypatch.setenv("LAB_KEY", "sk-lab")
    endpoint.listing = lambda: LISTING


@pytest.fixture
def listed(researcher):
    return lambda url: researcher.get("/admin/endpoints/models/", {"base_url": url}).json()


@pytest.mark.parametrize("tab", ["generate", "detect"])
def test_a_form_offers_the_endpoints_without_their_keys_and_without_asking_them(researcher, endpoint, tab):
    page = researcher.get(f"/admin/pools/{make_pool(article_rows(2)).pk}/{tab}/").text
    assert json.dumps([endpoint.url]) in html.unescape(page)
    assert "sk-lab" not in page
    assert endpoint.listing_keys == []


def test_an_endpoint_is_asked_once_with_its_key(listed, endpoint):
    assert [listed(endpoint.url)["models"] for _ in range(2)] == [["large", "small"]] * 2
    assert endpoint.listing_keys == ["Bearer sk-lab"]


def test_one_that_needs_no_key_is_set_up_by_its_address_alone(listed, endpoint, monkeypatch):
    monkeypatch.setenv("WHOWROTE_ENDPOINTS", endpoint.url)
    assert listed(endpoint.url)["models"] == ["large", "small"]
    assert endpoint.listing_keys == ["Bearer none"]


def test_no_other_host_is_asked_even_after_a_redirect(listed, endpoint):
    with MockEndpoint() as other:
        endpoint.listing = lambda: (307, {}, {"Location": f"{other.url}/models"})
        assert "set up" in listed(other.url)["problem"]
        assert "HTTP 307" in listed(endpoint.url)["problem"]
        assert other.listing_keys == []


@pytest.mark.parametrize(
    ("listing", "problem"),
    [
        (lambda: dripping(LISTING, 10), "did not answer"),
        (lambda: failure(401, message="sk-lab is wrong"), "HTTP 401"),
        (lambda: (200, {"data": ["small"]}), "gives no list"),
    ],
)
def test_a_slow_or_broken_one_gives_a_reason(listed, endpoint, monkeypatch, listing, problem):
    monkeypatch.setattr(connection, "LISTING_SECONDS", 2)
    endpoint.listing = listing
    answer = listed(endpoint.url)
    assert problem in answer["problem"]
    assert "sk-lab" not in str(answer)
