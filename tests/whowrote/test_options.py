from dataclasses import dataclass
from typing import Literal

import pytest

from generation.options import GenerationOptions
from tests.making import make_pool
from whowrote.errors import Refusal
from whowrote.options import Closed, as_plain, build, option, parse


@dataclass(frozen=True)
class Part(Closed):
    name: str = option()
    size: int = option(1, least=1, most=9, label="Part size")


@dataclass(frozen=True)
class Whole(Closed):
    parts: tuple[Part, ...] = option(())
    kind: Literal["plain", "fancy"] = option("plain")


def test_a_nested_value_survives_being_stored():
    whole = Whole((Part("a"), Part("b", 3)), "fancy")
    assert parse(Whole, as_plain(whole)) == whole


@pytest.mark.parametrize(
    ("kind", "plain", "message"),
    [
        (Part, {}, "The name is needed."),
        (Part, {"name": "a", "size": 0}, "The part size must be at least 1, not 0."),
        (Part, {"name": "a", "size": "big"}, "The part size is not valid"),
        (Whole, {"kind": "odd"}, "The kind must be 'plain' or 'fancy', not odd."),
        (Whole, {"parts": [{"name": "a", "sise": 2}]}, "There is no setting “parts.0.sise”."),
    ],
)
def test_a_refusal_names_the_setting_and_the_cause(kind, plain, message):
    with pytest.raises(Refusal, match=message):
        parse(kind, plain)


@pytest.mark.parametrize("temperature", [2.5, -1, float("nan")])
def test_limits_hold_for_each_of_several_values(temperature):
    with pytest.raises(Refusal, match="The temperature must be at"):
        build(GenerationOptions, {"model": ["gpt2"], "temperature": [1, temperature]})


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("pools/", {"name": "new", "langauge": "da"}),
        ("pools/{pool}/prepare/", {"max_word": 10}),
        ("pools/{pool}/detect/", {"detector": ["bow"]}),
    ],
)
def test_the_api_refuses_a_key_that_it_does_not_know(researcher, path, body):
    pool = make_pool()
    response = researcher.post("/api/" + path.format(pool=pool.pk), body, "application/json")
    assert (response.status_code, list(response.json())) == (400, [list(body)[-1]])
