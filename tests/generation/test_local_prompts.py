"""What a local model reads when a request has a system prompt and examples."""

import pytest
import torch
import transformers

from generation.backends import Example, Request, Sampling, local
from whowrote.neural.loading import locate

pytestmark = pytest.mark.model

REQUEST = Request("Title: B\n", 1, system="Be brief.", examples=(Example("Title: A\n", "One."),))
TURN = "[{{ m.role }}]{{ m.content }}"


def template(turn):
    return "{% for m in messages %}" + turn + "{% endfor %}"


@pytest.mark.parametrize(
    ("chat_template", "opening"),
    [
        (None, "Be brief.\n\nTitle: A\nOne.\n\n"),
        (template(TURN), "[system]Be brief.[user]Title: A\n[assistant]One.[user]"),
        (
            template("{% if m.role == 'system' %}{{ raise_exception('No') }}{% endif %}" + TURN),
            "[user]Be brief.\n\nTitle: A\n[assistant]One.[user]",
        ),
        (
            template("{% if m.role != 'system' %}" + TURN + "{% endif %}"),
            "[user]Be brief.\n\nTitle: A\n[assistant]One.[user]",
        ),
    ],
    ids=["continues text", "chats", "refuses a system message", "skips a system message"],
)
def test_they_come_before_the_prompt(tiny_models, chat_template, opening):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_models / "causal")
    tokenizer.chat_template = chat_template
    assert tokenizer.decode(local.encode_request(tokenizer, REQUEST)) == opening + REQUEST.prompt


def test_an_example_that_the_model_makes_up_is_no_part_of_its_answer(tiny_models, monkeypatch):
    backend = local.LocalBackend(locate("causal", tiny_models))
    script = backend.tokenizer("Two.\n\nTitle: C\nThree.")["input_ids"]
    monkeypatch.setattr(local.Sampler, "choose", lambda self, written, _: torch.tensor([[script[written.shape[1]]]]))
    ((_, reply),) = backend.write([REQUEST], Sampling(len(script)), lambda done: None)
    assert reply.text == "Two."
