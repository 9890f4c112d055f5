"""A thinking model's reasoning is no part of an article."""

import random

import pytest
import torch
import transformers
from django.core.management import CommandError

from generation.backends import finetuning, local
from tests.endpoints import completion
from tests.making import article_rows, command, make_pool, prose
from whowrote.articles.models import Article

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.same_everywhere]

REASONING = "Hm, so they want news. " * 14
ANSWER = prose(random.Random(77), 70, True)
TURNS = "{% for m in messages %}user: {{ m.content }}\n{% endfor %}assistant:\n"
TEMPLATES = {
    "the prompt": TURNS + "<think>\n",
    "the model": TURNS,
    "a switch": TURNS + "{% if enable_thinking is false %}<think></think>{% else %}<think>{% endif %}",
}


@pytest.fixture(autouse=True)
def _pool():
    make_pool(article_rows(1, (), words=40) + article_rows(5, (), words=20, split="finetune", seed=1))
    command("prepare", "pool", "--min-words", 15, "--max-words", 50, "--no-boilerplate")


@pytest.fixture
def thinker(tiny_models, tmp_path, monkeypatch):
    """A real architecture and chat template, whose every draw is the next token of `output`."""

    def make(opener, tags, output):
        tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_models / "causal")
        if tags != "plain text":
            tokenizer.add_tokens(["<think>", "</think>"], special_tokens=tags == "special tokens")
        tokenizer.chat_template = TEMPLATES[opener]
        config = transformers.AutoConfig.from_pretrained(tiny_models / "causal", vocab_size=len(tokenizer))
        transformers.LlamaForCausalLM(config).save_pretrained(tmp_path)
        tokenizer.save_pretrained(tmp_path)
        script = [*tokenizer(output, add_special_tokens=False)["input_ids"], tokenizer.eos_token_id]
        monkeypatch.setattr(
            local.Sampler,
            "choose",
            lambda self, written, logits: torch.full((len(written), 1), script[written.shape[1]]),
        )
        return tmp_path

    return make


def stored():
    return Article.objects.usable().exclude(source="human").get()


def output(opener):
    return ("<think>" if opener == "the model" else "") + f"{REASONING}</think>\n\n{ANSWER}"


@pytest.mark.model
@pytest.mark.parametrize("editing", ["--unedited", "--no-unedited"])
@pytest.mark.parametrize("tags", ["special tokens", "added tokens", "plain text"])
@pytest.mark.parametrize("opener", ["the prompt", "the model"])
class TestLocally:
    def test_only_the_answer_is_stored_and_counted(self, thinker, opener, tags, editing):
        command("generate", "pool", "--model", thinker(opener, tags, output(opener)), editing)
        assert ANSWER.startswith(stored().original)
        assert stored().words >= 35

    def test_reasoning_that_is_cut_off_is_no_article(self, thinker, opener, tags, editing):
        model = thinker(opener, tags, output(opener))
        with pytest.raises(CommandError, match="nothing usable: 1 cut off"):
            command("generate", "pool", "--model", model, editing, "--attempts", 1, "--max-tokens", 100)


@pytest.mark.model
def test_a_template_that_can_switch_reasoning_off_does(thinker):
    command("generate", "pool", "--model", thinker("a switch", "special tokens", ANSWER), "--unedited")
    assert stored().body == ANSWER


@pytest.mark.model
def test_tuning_teaches_a_thinking_model_to_close_its_reasoning_before_the_article(thinker, monkeypatch):
    folder, taught = thinker("the prompt", "special tokens", ""), []
    monkeypatch.setattr(finetuning, "train", lambda model, examples, *rest: taught.extend(examples) or 1 / 0)
    with pytest.raises(CommandError):
        command("finetune", "pool", "--name", "thinker", "--model", folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    assert [tokenizer.decode(ids[start]) for ids, start in taught] == ["</think>"] * 4


@pytest.mark.parametrize("editing", ["--unedited", "--no-unedited"])
class TestThroughAnEndpoint:
    @pytest.fixture
    def generate(self, endpoint, editing):
        return lambda: command("generate", "pool", "--model", "mock", "--base-url", endpoint.url, editing)

    @pytest.mark.parametrize(
        "content",
        [
            output("the prompt"),
            output("the model"),
            f"[THINK]{REASONING}[/THINK]{ANSWER}",
            [{"type": "thinking", "thinking": REASONING}, {"type": "text", "text": ANSWER}],
        ],
        ids=["closed", "opened and closed", "other tags", "parts"],
    )
    def test_only_the_answer_is_stored(self, generate, endpoint, content):
        endpoint.answer = lambda request: completion(content)
        generate()
        assert stored().original == ANSWER

    @pytest.mark.parametrize("opening", ["", "<think>"])
    def test_reasoning_that_is_cut_off_is_no_article(self, generate, endpoint, opening):
        endpoint.answer = lambda request: (
            completion(opening + REASONING, "length") if "Headline" in str(request) else completion("Hm.</think>OK")
        )
        with pytest.raises(CommandError, match="nothing usable: 1 cut off"):
            generate()


def test_an_article_that_is_cut_off_is_kept_if_the_model_does_not_think(endpoint):
    endpoint.answer = lambda request: completion(ANSWER, "length") if "Headline" in str(request) else completion("OK")
    command("generate", "pool", "--model", "mock", "--base-url", endpoint.url)
    assert stored().original == ANSWER
